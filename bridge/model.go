package bridge

import (
	"io"

	"github.com/espalier-bt/espalier/bridge/internal/observe/groot"
	"github.com/espalier-bt/espalier/bridge/internal/offline/stubs"
)

// WriteNodesModel writes a TreeNodesModel for Groot2. It has a mission's
// bindings, your own nodes, and the other nodes of its trees that BehaviorTree.CPP lacks. The
// error is an executive.Diagnostics if the mission file has problems. Its tree
// need not load.
func WriteNodesModel(w io.Writer, missionPath string, options LoadOptions) error {
	models, err := groot.Models(missionPath, options.forNode(options.offlineNode()))
	if err != nil {
		return err
	}
	return groot.Write(w, models)
}

// DraftMission gives the text of a mission for a tree file, which it names as asNamed. It has a binding
// to fill in, with its ports, for each node that is not known. The error is an executive.Diagnostics.
func DraftMission(treePath, asNamed string, options LoadOptions) (string, error) {
	return stubs.Mission(treePath, asNamed, options.forNode(options.offlineNode()))
}
