package navigator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/executive"
)

// The parameters have bt_navigator's names and defaults.
const (
	goalKey      = "goal_blackboard_id"
	goalsKey     = "goals_blackboard_id"
	pathKey      = "path_blackboard_id"
	errorKeys    = "error_code_names"
	loopDuration = "bt_loop_duration"
	globalFrame  = "global_frame"
	baseFrame    = "robot_base_frame"
	odomTopic    = "odom_topic"
)

// sectionDefaults are the parameters that stand in for a mission's nav2 section.
func sectionDefaults() map[string]string {
	return map[string]string{globalFrame: "map", baseFrame: "base_link", odomTopic: "odom"}
}

// Parameters implements node.Role.
func (v *Navigator) Parameters(n *node.Node) []params.Declaration {
	v.node = n
	loop := n.Setting(loopDuration, int64(10), "milliseconds between ticks, where no mission gives a tick_rate")
	whileUnconfigured := loop.Check
	loop.Check = func(value any) error {
		if ms := value.(int64); ms < 1 || ms > 10_000 {
			return errors.New("it must be from 1 to 10000")
		}
		return whileUnconfigured(value)
	}
	section := sectionDefaults()
	return []params.Declaration{
		loop,
		node.BondParameter(true),
		n.Setting(v.toPose.treeParameter, "", "the tree file for a NavigateToPose goal that names none"),
		n.Setting(v.through.treeParameter, "", "the tree file for a NavigateThroughPoses goal that names none"),
		n.Setting(goalKey, "goal", "the entry that holds the goal pose"),
		n.Setting(goalsKey, "goals", "the entry that holds the list of goal poses"),
		n.Setting(pathKey, "path", "the entry that holds the path, for feedback"),
		n.Setting(errorKeys, []string{"compute_path_error_code", "follow_path_error_code"}, "the entries that hold error codes"),
		n.Setting(globalFrame, section[globalFrame], "the frame that goals are transformed into"),
		n.Setting(baseFrame, section[baseFrame], "the robot's frame"),
		n.Setting(odomTopic, section[odomTopic], "the topic of odometry"),
	}
}

// Ignores implements node.Role.
func (v *Navigator) Ignores(parameter string) bool {
	group, _, _ := strings.Cut(parameter, ".")
	return slices.Contains([]string{
		"plugin_lib_names", "navigators", v.toPose.name, v.through.name, "default_server_timeout", "default_cancel_timeout",
		"wait_for_service_timeout", "action_server_result_timeout", "transform_tolerance", "always_reload_bt_xml",
		"filter_duration", "bond_heartbeat_period", "enable_groot_monitoring",
	}, group)
}

func (v *Navigator) text(parameter string) string {
	return params.Get[string](v.node.Params, parameter)
}

// standardTree is what an action runs for a goal that names no tree. Its tree is nil if there is none.
type standardTree struct {
	path string
	// id is what the plan knows it by.
	id   string
	tree *core.Tree
	// document is nil for the mission's own tree.
	document *executive.Document
}

func (s *server) noTree() error {
	return fmt.Errorf("%s has no default tree: set the parameter %s, or name a file in each goal's behavior_tree", s.name, s.treeParameter)
}

// Loader implements node.Role.
func (v *Navigator) Loader(options core.Options) func() (*core.Plan, error) {
	mission, period := v.node.Mission(), params.Get[int64](v.node.Params, loopDuration)
	v.findPackage = options.ForTrees().FindPackage
	section := sectionDefaults()
	for name := range section {
		section[name] = v.text(name)
	}
	for _, s := range []*server{v.toPose, v.through} {
		s.standard = &standardTree{path: v.text(s.treeParameter)}
	}
	return func() (plan *core.Plan, err error) {
		if mission == "" {
			// Beside a mission, a stock tree that nobody asked for would be a way round its guards.
			for _, s := range []*server{v.toPose, v.through} {
				s.standard.path = cmp.Or(s.standard.path, installedTree(options.AmentPrefixes, s.stockTree))
			}
			plan, err = emptyMission(section, period, options)
		} else if plan, err = core.Load(mission, options); err == nil {
			err = checkAgreement(section, plan)
		}
		if err != nil {
			return nil, err
		}
		if own := v.toPose.standard; mission != "" && own.path == "" {
			own.path = plan.Mission.Tree.Value
			own.tree, err = plan.Tree("")
			if err != nil {
				return nil, err
			}
		}
		return plan, errors.Join(v.toPose.load(plan, options), v.through.load(plan, options), plan.WatchTransforms(), plan.WatchOdometry())
	}
}

func (s *server) load(plan *core.Plan, options core.Options) error {
	standard := s.standard
	if standard.path == "" || standard.tree != nil {
		return nil
	}
	document, err := executive.Load(standard.path, options.ForTrees())
	if err == nil {
		standard.id, standard.document = "the default tree of "+s.name, document
		standard.tree, err = plan.AddTree(standard.id, document)
	}
	return err
}

// installedTree finds a stock tree of nav2_bt_navigator, or gives "".
func installedTree(prefixes []string, name string) string {
	for _, prefix := range prefixes {
		path := filepath.Join(prefix, "share", "nav2_bt_navigator", "behavior_trees", name)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// emptyMission has no bindings, which Nav2's nodes do not need, and a tree that nothing runs.
func emptyMission(section map[string]string, periodMilliseconds int64, options core.Options) (*core.Plan, error) {
	const name = "a mission file"
	text, err := json.Marshal(map[string]any{"version": 1, "tree": "none.xml", "tick_rate": 1000 / float64(periodMilliseconds), "nav2": section})
	if err != nil {
		return nil, err
	}
	options.ReadFile = func(path string) ([]byte, error) {
		if path == name {
			return text, nil
		}
		return []byte(`<root BTCPP_format="4"><BehaviorTree ID="None"><AlwaysFailure/></BehaviorTree></root>`), nil
	}
	return core.Load(name, options)
}

// checkAgreement refuses a parameter that the mission's nav2 section would silently overrule.
func checkAgreement(section map[string]string, plan *core.Plan) error {
	own := plan.Mission.Nav2
	var problems executive.Diagnostics
	for _, setting := range [][2]string{{globalFrame, own.Robot.In}, {baseFrame, own.Robot.Of}, {odomTopic, own.OdomTopic}} {
		name, inMission := setting[0], setting[1]
		if given := section[name]; given != sectionDefaults()[name] && given != inMission {
			problems = append(problems, executive.Diagnostic{
				File: plan.Mission.Path, Message: fmt.Sprintf("the parameter %s is %q, but the mission's is %q", name, given, inMission),
				Hint: fmt.Sprintf("write nav2: {%s: %s} in the mission", name, given),
			})
		}
	}
	return problems.Err()
}
