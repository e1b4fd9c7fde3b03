package core_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const doors = `conditions:
  IsOpen: {topic: door, type: std_msgs/msg/Bool, when: data}
  IsLit: {topic: lamp, type: std_msgs/msg/Bool, when: data}
` + drives

func (r *rig) waitLines() []string {
	return slices.DeleteFunc(slices.Clone(r.lines), func(line string) bool { return !strings.HasPrefix(line, "waiting for") })
}

func TestAWaitThatLastsIsLoggedOnce(t *testing.T) {
	const line = "waiting for IsOpen to be true: /door says {data: false}"
	r := start(t, doors, `<ReactiveSequence><WaitUntil><IsOpen/></WaitUntil><Drive/></ReactiveSequence>`)
	r.expect(5 * time.Second)
	assert.Empty(t, r.waitLines(), "an unknown has its own line")
	r.say(false)
	r.expect(time.Minute)
	assert.Equal(t, []string{line}, r.waitLines())

	r.say(true)
	r.expect(0, "goal 1 Drive")
	r.accept(1)
	r.say(false)
	r.run(900 * time.Millisecond)
	r.say(true)
	r.run(500 * time.Millisecond)
	assert.Equal(t, []string{line}, r.waitLines(), "a short wait gets none")
	r.say(false)
	r.run(1100 * time.Millisecond)
	assert.Equal(t, []string{line, line}, r.waitLines())
}

func TestAWaitNamesWhatHoldsItUp(t *testing.T) {
	for child, want := range map[string][]string{
		`<Sequence><IsOpen/><IsLit/></Sequence>`:                         {"waiting for IsLit to be true: /lamp says {data: false}"},
		`<Inverter><IsOpen/></Inverter>`:                                 {"waiting for IsOpen to be false: /door says {data: true}"},
		`<WaitUntil><IsLit name="Light"/></WaitUntil>`:                   {"waiting for Light to be true: /lamp says {data: false}"},
		`<Sequence><IsOpen/><ScriptCondition code="x != x"/></Sequence>`: {"waiting for ScriptCondition at t.xml:1"},
		`<Fallback><IsLit/><Drive/></Fallback>`:                          {},
	} {
		r := start(t, doors, "<WaitUntil>"+child+"</WaitUntil>")
		if strings.Contains(child, "IsOpen") {
			r.say(true)
		}
		if strings.Contains(child, "IsLit") {
			r.publish(len(r.Endpoints().Topics)-1, map[string]any{"data": false})
		}
		r.run(3 * time.Second)
		assert.Equal(t, want, r.waitLines(), child)
	}
}

func TestAWaitForAHoldSaysSo(t *testing.T) {
	r := start(t, strings.Replace(doors, "when: data", "when: data, hold_for: 5s", 1), `<WaitUntil><IsOpen/></WaitUntil>`)
	r.say(false)
	r.run(100 * time.Millisecond)
	r.say(true)
	r.run(2 * time.Second)
	assert.Equal(t, []string{"waiting for IsOpen to be true: /door says {data: true}, which has yet to last for hold_for"}, r.waitLines())
}

func TestABindingNamedWaitUntilWins(t *testing.T) {
	r := start(t, strings.ReplaceAll(drives, "Drive:", "WaitUntil:"), `<WaitUntil/>`)
	r.expect(0, "goal 1 WaitUntil")
}

func TestAWaitHearsAFreshAnswerThatFollowsARefusalAtOnce(t *testing.T) {
	r := start(t, guardWith("fresh: true")+drives,
		`<Sequence><Sleep msec="100"/><WaitUntil><Guard/></WaitUntil><Drive/></Sequence>`)
	r.expect(50 * time.Millisecond)
	r.say(true)
	r.expect(time.Second)
	r.say(false)
	r.expect(time.Millisecond)
	r.say(true)
	r.expect(0, "goal 1 Drive")
}
