package node

import (
	"errors"
	"maps"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/lifecycle"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosargs"
)

const (
	missionPath       = "mission"
	treeID            = "tree"
	useSimTime        = "use_sim_time"
	autostart         = "autostart"
	keepBond          = "bond"
	realtimeParameter = "realtime"
	entriesPrefix     = "blackboard."
)

func (n *Node) declare(given map[string]rosargs.Param) (err error) {
	overrides := map[string]rosargs.Param{}
	maps.Copy(overrides, given)
	if n.options.Mission != "" {
		overrides[missionPath] = rosargs.Param{Value: n.options.Mission, Source: "the command line"}
	}
	if n.options.Realtime {
		overrides[realtimeParameter] = rosargs.Param{Value: true, Source: "the command line"}
	}
	for name, value := range map[string]string{stateParameter: n.options.State, resumeParameter: n.options.Resume} {
		if value != "" {
			overrides[name] = rosargs.Param{Value: value, Source: "the command line"}
		}
	}
	once := n.options.Role == nil
	list := []params.Declaration{
		n.Setting(missionPath, "", "the path of the mission file"),
		n.Setting(useSimTime, false, "take the tree's time from /clock"),
		{Name: realtimeParameter, Default: false, ReadOnly: true, Description: "ask for real-time priority"},
	}
	list = append(list, n.options.parameters(overrides)...)
	if once {
		list = append(append(list, n.treeSetting()), n.stateSettings()...)
	} else {
		list = append(append(list, n.options.Role.Parameters(n)...),
			params.Declaration{Name: autostart, Default: false, ReadOnly: true, Description: "configure and activate at start-up"})
	}
	for name, override := range overrides {
		if strings.HasPrefix(name, entriesPrefix) {
			list = append(list, params.Declaration{Name: name, Default: override.Value, ReadOnly: once, Description: "a blackboard entry's value when a tree starts"})
		}
	}
	n.Params, err = params.New(list, overrides)
	return err
}

// BondParameter is one that every Role declares.
func BondParameter(fallback bool) params.Declaration {
	return params.Declaration{Name: keepBond, Default: fallback, ReadOnly: true, Description: "keep a bond for Nav2's lifecycle manager while active"}
}

func (n *Node) treeSetting() params.Declaration {
	return n.Setting(treeID, "", "the ID of the tree to run, in place of the mission's main one")
}

// Setting declares a parameter that is read when the mission is loaded, and is fixed while it stays so.
func (n *Node) Setting(name string, fallback any, description string) params.Declaration {
	return params.Declaration{Name: name, Default: fallback, Description: description, ReadOnly: n.options.Role == nil, Check: func(any) error {
		if n.managed != nil && n.managed.machine.State() != lifecycle.Unconfigured {
			return errors.New("it can change only while the node is unconfigured (deactivate and clean up first)")
		}
		return nil
	}}
}

// warnOfUnknownParameters does not refuse them, since ROS does not, and one file often serves many nodes.
func (n *Node) warnOfUnknownParameters() {
	var unused []string
	for _, unknown := range n.Params.Unknown() {
		switch {
		case n.options.Role != nil && n.options.Role.Ignores(unknown.Name):
			unused = append(unused, unknown.Name)
		case !unknown.Wildcard:
			n.Log.Warn(unknown.Message)
		}
	}
	if unused != nil {
		n.Log.Info("these parameters have no effect here: " + strings.Join(unused, ", "))
	}
}

// Distro is the ROS 2 distribution that the node was given, or empty.
func (n *Node) Distro() string { return n.options.Config.Distro }
