package host_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestATopicThatIsReadOnlyInAnotherTypeIsReported(t *testing.T) {
	const (
		text, flag = "std_msgs/msg/String", "std_msgs/msg/Bool"
		report     = `the mission publishes std_msgs/msg/String, but its subscribers take "std_msgs/msg/Bool"`
	)
	for name, c := range map[string]struct {
		tree, topic    string
		types          []string
		comes, reports time.Duration
		want           int
	}{
		"before it is used": {`<Sequence><Guard/><Tell/></Sequence>`, "news", []string{flag}, 0, 4, 1},
		"a held message":    {`<Sequence><Tell/><Guard/></Sequence>`, "news", []string{flag}, 0, 2, 1},
		"a late subscriber": {`<Sequence><Sleep msec="9000"/><Tell/></Sequence>`, "news", []string{flag}, 8, 2, 1},
		"a running stream":  {`<Creep/>`, "speed", []string{flag, flag}, 8, 20, 1},
		"both types":        {`<Creep/>`, "speed", []string{flag, text}, 0, 10, 0},
		"no subscriber":     {`<Creep/>`, "speed", nil, 0, 10, 0},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, c.tree, func(r *rig) {
				r.pass(c.comes * time.Second)
				for _, typeName := range c.types {
					r.hear(c.topic, typeName)
				}
				r.pass(c.reports * time.Second)
				assert.Equal(t, c.want, r.logged("nothing sent on /"+c.topic+" arrives"))
				assert.Equal(t, c.want, r.logged(report))
			})
		})
	}
}
