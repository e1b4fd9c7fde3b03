package frames_test

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

// load makes a scenario in which the tree starts after 2 s.
func load(leaves, bindings, rest string) (*scenario.Scenario, error) {
	files := fstest.MapFS{
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml\nblackboard: {frame: base}\n" + bindings)},
		"t.xml": {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="M"><Sequence><Sleep name="Begin" msec="2000"/>` +
			leaves + `</Sequence></BehaviorTree></root>`)},
		"s.yaml": {Data: []byte("version: 1\nmission: m.yaml\n" + rest)},
	}
	var options scenario.Options
	options.ReadFile = func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	return scenario.Load("s.yaml", options)
}

func play(t *testing.T, leaves, events, expect string) {
	const seen = `conditions: {Seen: {topic: seen, type: geometry_msgs/msg/PoseStamped, when: "true", store: "{seen}"}}`
	s, err := load(leaves, seen, "events: ["+events+"]\nexpect: ["+expect+"]")
	require.NoError(t, err)
	outcome, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	for _, failure := range outcome.Failures {
		assert.Fail(t, failure.Message, "%s\n%s", leaves, events)
	}
}

// base is an event that puts the base at x on the map.
func base(x float64, keys string) string {
	return fmt.Sprintf("{topic: /tf, %s, message: {transforms: [{header: {frame_id: map, stamp: now}, "+
		"child_frame_id: base, transform: {translation: {x: %v}}}]}}, ", keys, x)
}

// seen is an event with a pose 1 m ahead of the base.
func seen(keys string) string {
	return "{topic: seen, " + keys + ", message: {header: {frame_id: base, stamp: now}, pose: {x: 1, y: 0}}}, "
}

func at(x float64) string {
	return fmt.Sprintf("{blackboard: {out: {header: {frame_id: map}, pose: {position: {x: %v}}}}}", x)
}

func ends(result, after string) string {
	return fmt.Sprintf("{node: Asks, is: %s, within: 50ms, of: %s}", result, after)
}

func TestAPoseIsMovedAtItsStampOrByTheNewest(t *testing.T) {
	move := func(ports string) string {
		return `<ReactiveSequence><Seen/><TransformPose name="Asks" input="{seen}" target_frame="map" output="{out}" ` +
			ports + "/></ReactiveSequence>"
	}
	driving := base(0, "at: 1s") + base(8, "at: 1800ms")
	play(t, move(""), driving+seen("at: 1200ms"), at(3))
	play(t, move(`newest="true"`), driving+seen("at: 1200ms"), at(9))
	play(t, move(`max_age="500ms"`), driving+seen("at: 1200ms"), ends("FAILURE", "1990ms"))
	play(t, move(`max_age="5s"`), driving+seen("at: 900ms"), ends("FAILURE", "1990ms"))
	// TF has not reached the stamp. Newer poses do not put the answer off.
	play(t, move(""), driving+base(12, "at: 2200ms")+seen("at: 1900ms")+seen("at: 2100ms, every: 10ms"), at(10))
	play(t, move(`timeout="300ms"`), driving+seen("at: 1900ms"), ends("FAILURE", "2290ms"))
	for _, unusable := range []string{"header: {frame_id: base}, pose: {orientation: {w: 0}}", "pose: {x: 1, y: 0}",
		"header: {frame_id: base}, pose: {position: {x: .nan}}"} {
		play(t, move(""), driving+"{topic: seen, message: {"+unusable+"}}", ends("FAILURE", "1990ms"))
	}
}

func TestATransformIsLookedUpOnlyWhileItIsRecent(t *testing.T) {
	lookUp := func(ports string) string {
		return `<LookupTransform name="Asks" target_frame="map" source_frame="{frame}" pose="{out}" transform="{t}" ` +
			ports + "/>"
	}
	play(t, lookUp(""), base(4, "every: 100ms"),
		at(4)+", {blackboard: {t: {child_frame_id: base, transform: {translation: {x: 4}}}}}")
	play(t, lookUp(`stamp="now"`), base(0, "at: 1900ms")+base(4, "at: 2100ms"), at(2))
	play(t, lookUp(""), base(4, "at: 500ms"), ends("FAILURE", "2990ms"))
	play(t, lookUp(`max_age="2s"`), base(4, "at: 500ms"), at(4))
	// It keeps coming, but was old when it was sent; or it has no stamp, and has stopped coming.
	unstamped := "{topic: /tf, message: {transforms: [{header: {frame_id: map%s}, child_frame_id: base}]}%s}"
	play(t, lookUp(""), fmt.Sprintf(unstamped, ", stamp: 0.001", ", every: 100ms"), "{result: FAILURE}")
	play(t, lookUp(""), fmt.Sprintf(unstamped, "", ""), "{result: FAILURE}")
	play(t, lookUp(""), fmt.Sprintf(unstamped, "", ", every: 100ms"), "{result: SUCCESS}")
	// While publishers are still being found, it waits past its timeout.
	play(t, lookUp(`timeout="0"`), base(4, "at: 3500ms"), at(4))
	play(t, lookUp(""), "", "{result: FAILURE}")
}

func TestABadPortIsRefusedAtLoadAndABindingKeepsItsID(t *testing.T) {
	for leaf, want := range map[string]string{
		`<TransformPose input="here" target_frame="map"/>`:                         `port "input" of TransformPose`,
		`<LookupTransform source_frame="a" target_frame="map" stamp="yesterday"/>`: `port "stamp" of LookupTransform`,
		`<LookupTransform source_frame="a" target_frame="map" max_age="0"/>`:       "max_age of LookupTransform is 0s",
	} {
		_, err := load(leaf, "", "expect: [{result: SUCCESS}]")
		assert.ErrorContains(t, err, want)
	}
	_, err := load("<TransformPose/>", "services: {TransformPose: {service: s, type: std_srvs/srv/Empty}}",
		"expect: [{call: TransformPose}]")
	assert.NoError(t, err)
}
