package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAQueueIsNoGuard(t *testing.T) {
	const job = "conditions: {Job: {topic: jobs, type: std_msgs/msg/Bool, when: data, queue: 5}}\n"
	for body, want := range map[string]string{
		"<Sequence><WaitUntil><Job/></WaitUntil><Walk/></Sequence>":                 "",
		"<ReactiveSequence><Job/><Walk/></ReactiveSequence>":                        "t.xml:2 repeated-side-effect",
		"<ReactiveSequence><WaitUntil><Job/></WaitUntil><Walk/></ReactiveSequence>": "t.xml:2 repeated-side-effect",
		"<ReactiveSequence><Inverter><Job/></Inverter><Walk/></ReactiveSequence>":   "",
	} {
		assert.Equal(t, want, files{"m.yaml": header + job + walk, "t.xml": tree(body)}.check(t).summary(), body)
	}
}
