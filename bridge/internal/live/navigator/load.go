package navigator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/distros"
)

// defaultTree is what an action runs for a goal that names no tree. Its tree is nil if there is none.
type defaultTree struct {
	path string
	tree *plan.Tree
	// document is nil for the mission's own tree.
	document *treeDocument
}

func (s *server) noTree() error {
	return fmt.Errorf("%s has no default tree: set the parameter %s, or name a file in each goal's behavior_tree",
		s.name, s.treeParameter)
}

// Loader implements node.Role.
func (v *Navigator) Loader(options plan.Options) func() (*plan.Plan, error) {
	path := v.node.Mission()
	period := time.Duration(params.Get[int64](v.node.Params, loopDuration)) * time.Millisecond
	v.library = treeLibrary{options.ForTrees(), v.folders(options.AmentPrefixes)}
	library, tolerance := v.library, params.Get[float64](v.node.Params, goalTolerance)
	section := sectionDefaults()
	for name := range section {
		section[name] = v.text(name)
	}
	toPose, through := &defaultTree{}, &defaultTree{}
	v.toPose.defaultTree, v.through.defaultTree = toPose, through
	for _, s := range v.served {
		s.defaultTree.path = v.text(s.treeParameter)
		// Beside a mission, a stock tree that nobody asked for would be a way round its guards.
		if s.defaultTree.path == "" && path == "" {
			s.defaultTree.path = installedTree(options.AmentPrefixes, s.stockTree)
		}
	}
	return func() (loaded *plan.Plan, err error) {
		if path == "" {
			loaded, err = plan.Of(missionOf(section, period, tolerance, options.Options), options)
		} else {
			loaded, err = loadMission(path, section, toPose, options)
		}
		if err != nil {
			return nil, err
		}
		if err := checkExpanded(append([]string{toPose.path, through.path}, library.folders...)); err != nil {
			return nil, err
		}
		loaded, toPoseErr := toPose.load(loaded, library)
		loaded, throughErr := through.load(loaded, library)
		loaded, robotErr := loaded.WithRobot()
		return loaded, errors.Join(toPoseErr, throughErr, robotErr)
	}
}

// folders gives bt_search_directories, whose default from Lyrical on is the folder of the stock trees.
func (v *Navigator) folders(prefixes []string) []string {
	given := params.Get[[]string](v.node.Params, searchFolders)
	if len(given) > 0 || distros.Of(v.node.Distro()) < distros.Lyrical {
		return given
	}
	if stock := installedTree(prefixes, v.toPose.stockTree); stock != "" {
		return []string{filepath.Dir(stock)}
	}
	return nil
}

// checkExpanded refuses a substitution, as in Lyrical's own parameter file, that no launch file has expanded.
func checkExpanded(paths []string) error {
	for _, path := range paths {
		if _, missing := os.Stat(path); missing != nil && strings.Contains(path, "$(") {
			return fmt.Errorf("%q has a substitution, which only a launch file expands "+
				"(write the path out, or give the parameter file to espalier.launch.py)", path)
		}
	}
	return nil
}

// loadMission makes the mission's main tree the default of navigate_to_pose, unless a parameter names another.
func loadMission(
	path string, section map[string]string, toPose *defaultTree, options plan.Options,
) (*plan.Plan, error) {
	loaded, err := plan.Load(path, options)
	if err != nil {
		return nil, err
	}
	if err := checkAgreement(section, loaded.Mission, options.Resolve); err != nil {
		return nil, err
	}
	if toPose.path == "" {
		toPose.path = loaded.Mission.Tree.Value
		toPose.tree, err = loaded.Tree("")
	}
	return loaded, err
}

// load reads and compiles the tree, and gives the plan with the tree's endpoints. After an error the plan is as it was.
func (d *defaultTree) load(loaded *plan.Plan, library treeLibrary) (_ *plan.Plan, err error) {
	if d.path == "" || d.tree != nil {
		return loaded, nil
	}
	if d.document, err = library.load(d.path); err != nil {
		return loaded, err
	}
	if d.tree, err = compile(loaded, d.document); err != nil {
		return loaded, err
	}
	return loaded.With(d.tree.Endpoints), nil
}

// compile gives the main tree of a document, or the mission's own for nil.
func compile(open *plan.Plan, document *treeDocument) (*plan.Tree, error) {
	if document == nil {
		return open.Tree("")
	}
	tree, err := open.TreeOf(document.Document)
	if err == nil {
		tree.Files = document.files
	}
	return tree, err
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

// missionOf is the mission that the parameters stand for. It has no bindings, which Nav2's nodes do not need.
func missionOf(
	section map[string]string, period time.Duration, tolerance float64, options mission.Options,
) *mission.Mission {
	m := mission.Blank(options)
	settings := &m.Nav2
	m.TickPeriod = period
	settings.Robot = tf.Pair{
		Of: cmp.Or(section[baseFrame], settings.Robot.Of), In: cmp.Or(section[globalFrame], settings.Robot.In),
	}
	settings.OdomTopic = cmp.Or(section[odomTopic], settings.OdomTopic)
	settings.GoalUpdateTopic, settings.GoalsUpdateTopic = section[goalTopic], section[goalsTopic]
	settings.GoalTolerance = tolerance
	return m
}

// checkAgreement refuses a parameter that the mission's nav2 section would silently overrule.
func checkAgreement(section map[string]string, m *mission.Mission, resolve func(string) (string, error)) error {
	own := m.Nav2
	frames := map[string]string{globalFrame: own.Robot.In, baseFrame: own.Robot.Of}
	all := map[string]string{odomTopic: own.OdomTopic, goalTopic: own.GoalUpdateTopic, goalsTopic: own.GoalsUpdateTopic}
	maps.Copy(all, frames)
	var problems executive.Diagnostics
	for _, name := range slices.Sorted(maps.Keys(all)) {
		given, inMission := section[name], all[name]
		// Nav2's own file says /odom, which is nobody's choice.
		agrees := given == sectionDefaults()[name] || given == inMission || name == odomTopic && given == "/odom"
		if _, isFrame := frames[name]; !agrees && !isFrame && resolve != nil {
			one, err := resolve(given)
			other, _ := resolve(inMission)
			agrees = err == nil && one == other
		}
		if !agrees {
			problems = append(problems, executive.Diagnostic{
				File: m.Path, Message: fmt.Sprintf("the parameter %s is %q, but the mission's is %q", name, given, inMission),
				Hint: fmt.Sprintf("write nav2: {%s: %s} in the mission", name, given),
			})
		}
	}
	return problems.Err()
}
