package navigator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/internal/distros"
)

// The parameters have bt_navigator's names and defaults.
const (
	goalKey       = "goal_blackboard_id"
	goalsKey      = "goals_blackboard_id"
	pathKey       = "path_blackboard_id"
	waypointsKey  = "waypoint_statuses_blackboard_id"
	trackingKey   = "tracking_feedback_blackboard_id"
	errorPrefixes = "error_code_name_prefixes"
	searchFolders = "bt_search_directories"
	resultTimeout = "action_server_result_timeout"
	goalTolerance = "goal_reached_tol"
	goalTopic     = "goal_updater_topic"
	goalsTopic    = "goals_updater_topic"
	errorKeys     = "error_code_names"
	loopDuration  = "bt_loop_duration"
	globalFrame   = "global_frame"
	baseFrame     = "robot_base_frame"
	odomTopic     = "odom_topic"
	navigators    = "navigators"
	autostartNode = "autostart_node"
)

// sectionDefaults are the parameters that stand in for a mission's nav2 section.
func sectionDefaults() map[string]string {
	return map[string]string{
		globalFrame: "map", baseFrame: "base_link", odomTopic: "odom", goalTopic: "goal_update", goalsTopic: "goals_update",
	}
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
	prefixes := []string{}
	if distros.Of(n.Distro()) >= distros.Kilted {
		prefixes = []string{
			"assisted_teleop", "backup", "compute_path", "dock_robot", "drive_on_heading", "follow_object", "follow_path",
			"nav_thru_poses", "nav_to_pose", "spin", "undock_robot", "wait",
		}
	}
	list := []params.Declaration{
		{Name: resultTimeout, Default: 900.0, ReadOnly: true, Description: "seconds for which a result is kept"},
		{
			Name: navigators, Default: []string{v.toPose.name, v.through.name}, ReadOnly: true,
			Description: "the actions to serve",
		},
		{Name: autostartNode, Default: false, ReadOnly: true, Description: "Nav2's name for autostart"},
		loop,
		node.BondParameter(true),
		n.Setting(v.toPose.treeParameter, "", "the tree file for a NavigateToPose goal that names none"),
		n.Setting(v.through.treeParameter, "", "the tree file for a NavigateThroughPoses goal that names none"),
		n.Setting(goalKey, "goal", "the entry that holds the goal pose"),
		n.Setting(goalsKey, "goals", "the entry that holds the list of goal poses"),
		n.Setting(pathKey, "path", "the entry that holds the path, for feedback"),
		n.Setting(waypointsKey, "waypoint_statuses", "the entry that holds what became of each goal pose"),
		n.Setting(trackingKey, "tracking_feedback", "the entry that holds FollowPath's feedback"),
		n.Setting(errorKeys, []string{"compute_path_error_code", "follow_path_error_code"}, "entries with error codes"),
		n.Setting(errorPrefixes, prefixes, "more of those, without their _error_code"),
		n.Setting(searchFolders, []string{}, "folders of trees, for subtrees and for goals that give an ID"),
		n.Setting(goalTolerance, 0.25, "metres, for GoalReached"),
		n.Setting(goalTopic, section[goalTopic], "GoalUpdater's topic for a pose"),
		n.Setting(goalsTopic, section[goalsTopic], "GoalUpdater's topic for a list of poses"),
		n.Setting(globalFrame, section[globalFrame], "the frame that goals are transformed into"),
		n.Setting(baseFrame, section[baseFrame], "the robot's frame"),
		n.Setting(odomTopic, section[odomTopic], "the topic of odometry"),
	}
	if distros.Of(n.Distro()) >= distros.Lyrical {
		for _, s := range []*server{v.toPose, v.through} {
			for _, key := range []string{s.keyParameter, pathKey, waypointsKey, trackingKey} {
				list = append(list, n.Setting(s.name+"."+key, "", "for this action, in place of "+key))
			}
		}
	}
	return list
}

// Ignores implements node.Role.
func (v *Navigator) Ignores(parameter string) bool {
	group, _, _ := strings.Cut(parameter, ".")
	return slices.Contains([]string{
		"plugin_lib_names", v.toPose.name, v.through.name, "default_server_timeout", "default_cancel_timeout",
		"wait_for_service_timeout", "transform_tolerance", "always_reload_bt_xml",
		"filter_duration", "bond_heartbeat_period", "enable_groot_monitoring", "groot_zmq_publisher_port",
		"groot_zmq_server_port", "groot_server_port", "service_introspection_mode", "introspection_mode",
		"bt_log_idle_transitions", "allow_navigator_preemption",
	}, group)
}

// Autostarts implements node.Role.
func (v *Navigator) Autostarts() bool { return params.Get[bool](v.node.Params, autostartNode) }

// chooseServers leaves out an action that the parameter navigators does, which Humble has not.
func (v *Navigator) chooseServers() []*server {
	both, listed := []*server{v.toPose, v.through}, params.Get[[]string](v.node.Params, navigators)
	others := slices.DeleteFunc(slices.Clone(listed), func(id string) bool {
		return id == v.toPose.name || id == v.through.name
	})
	if len(others) > 0 {
		// Any of them may be one of Nav2's two under another ID, so neither is left out.
		v.node.Log.Warn(fmt.Sprintf("%s lists %s, but no plugin is loaded: only %s and %s are served",
			navigators, strings.Join(others, ", "), v.toPose.name, v.through.name))
	}
	if len(others) > 0 || len(listed) == 0 || distros.Of(v.node.Distro()) == distros.Humble {
		return both
	}
	return slices.DeleteFunc(both, func(s *server) bool { return !slices.Contains(listed, s.name) })
}

func (v *Navigator) text(parameter string) string {
	return params.Get[string](v.node.Params, parameter)
}

// key names a blackboard entry. From Lyrical on, each action has parameters of its own for that.
func (v *Navigator) key(s *server, parameter string) string {
	own := ""
	if distros.Of(v.node.Distro()) >= distros.Lyrical && (parameter != goalsKey || s == v.through) {
		own = v.text(s.name + "." + parameter)
	}
	return cmp.Or(own, v.text(parameter))
}
