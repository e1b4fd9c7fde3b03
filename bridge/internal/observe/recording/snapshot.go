package recording

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
)

// storedSnapshot is a core.Snapshot in a recording.
type storedSnapshot struct {
	// AfterGap is set if inputs were dropped since the last step in the recording.
	AfterGap bool `json:"after_gap"`
	// Machine is empty before the first Start.
	Tree      string         `json:"tree"`
	Machine   []byte         `json:"machine"`
	Lasting   core.Lasting   `json:"lasting"`
	Transient core.Transient `json:"transient"`
}

func storeSnapshot(s *core.Snapshot, afterGap bool) ([]byte, error) {
	stored := storedSnapshot{AfterGap: afterGap, Lasting: s.Lasting, Transient: s.Transient}
	if s.Tree != nil {
		stored.Tree, stored.Machine = s.Tree.Program.Tree(), s.Machine.Encode(values.Codec(nil))
	}
	return marshal(stored)
}

func (stored *storedSnapshot) decode(types *decoder) (s *core.Snapshot, err error) {
	s = &core.Snapshot{Lasting: stored.Lasting, Transient: stored.Transient}
	if stored.Machine == nil {
		return s, nil
	}
	if s.Tree, err = types.tree(stored.Tree); err != nil {
		return nil, err
	}
	s.Machine, err = s.Tree.Program.DecodeSnapshot(stored.Machine, values.Codec(types.decode))
	return s, err
}
