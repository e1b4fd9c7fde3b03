package recording

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// navigatorSettings is what a navigator with no mission takes from its parameters.
type navigatorSettings struct {
	GlobalFrame      string  `json:"global_frame"`
	BaseFrame        string  `json:"robot_base_frame"`
	OdomTopic        string  `json:"odom_topic"`
	GoalUpdateTopic  string  `json:"goal_updater_topic"`
	GoalsUpdateTopic string  `json:"goals_updater_topic"`
	GoalTolerance    float64 `json:"goal_reached_tol"`
}

func settingsOf(n mission.Nav2) navigatorSettings {
	return navigatorSettings{
		n.Robot.In, n.Robot.Of, n.OdomTopic, n.GoalUpdateTopic, n.GoalsUpdateTopic, n.GoalTolerance,
	}
}

func (s navigatorSettings) plan(options plan.Options) (*plan.Plan, error) {
	m := mission.Blank(options.Options)
	n := &m.Nav2
	n.Robot, n.OdomTopic, n.GoalTolerance = tf.Pair{Of: s.BaseFrame, In: s.GlobalFrame}, s.OdomTopic, s.GoalTolerance
	n.GoalUpdateTopic, n.GoalsUpdateTopic = s.GoalUpdateTopic, s.GoalsUpdateTopic
	return plan.Of(m, options)
}

// compileFiles compiles a tree that came from outside the mission, as a navigator's do.
func compileFiles(loaded *plan.Plan, files core.TreeFiles) (*plan.Tree, error) {
	document, err := executive.Load(files.Main, executive.LoadOptions{
		ReadFile:    func(path string) ([]byte, error) { return recorded(files.Texts, path) },
		FindPackage: func(name string) (string, error) { return recorded(files.Packages, name) },
	})
	if err != nil {
		return nil, err
	}
	return loaded.TreeOf(document)
}
