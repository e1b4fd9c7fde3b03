package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRulesForKeysThatWouldHoldBackAStop(t *testing.T) {
	const (
		plain    = "<ReactiveSequence><Near/><Walk/></ReactiveSequence>"
		inverted = "<ReactiveSequence><Inverter><Near/></Inverter><Walk/></ReactiveSequence>"
		waiting  = "<ReactiveSequence><WaitUntil><Inverter><Near/></Inverter></WaitUntil><Walk/></ReactiveSequence>"
		fallback = "<ReactiveFallback><Near/><Walk/></ReactiveFallback>"
		twice    = "<ReactiveFallback><Inverter><Near/></Inverter><Walk/></ReactiveFallback>"
	)
	for _, c := range [][3]string{
		{"topic: t, sources: all, hold_for: 1s", plain, ""},
		{"topic: t, sources: all, hold_for: 1s", twice, ""},
		{"topic: t", inverted, ""},
		{"topic: t, sources: all", inverted, "t.xml:2 inverted-guard"},
		{"topic: t, hold_for: 1s", waiting, "t.xml:2 inverted-guard"},
		{"topic: t, hold_for: 1s", fallback, "t.xml:2 inverted-guard?"},
		{"topic: e_stop, sources: all", fallback, "t.xml:2 inverted-guard"},
		{"topic: t, sources: all, qos: sensor_data", plain, "m.yaml:3 stop-sources"},
		{"topic: t, sources: all, qos: latched", plain, ""},
	} {
		// The limit on the stamp's age is the only one, and is enough.
		stop := "conditions: {Near: {type: sensor_msgs/msg/Range, when: range < 1, max_stamp_age: 1s, " + c[0] + "}}\n"
		assert.Equal(t, c[2], files{"m.yaml": header + stop + walk, "t.xml": tree(c[1])}.check(t).summary(), c)
	}
}
