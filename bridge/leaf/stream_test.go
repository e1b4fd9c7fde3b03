package leaf_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
	"github.com/espalier-bt/espalier/msgs"
)

func TestAStreamIsStoppedHoweverItsLeafEnds(t *testing.T) {
	for _, later := range []bt.Status{bt.Success, bt.Failure, bt.Skipped, bt.Running} {
		passes(t, own(func(b *bt.Builder) behavior {
			number := leaf.MessageType(b, "std_msgs/msg/Int32")
			stream := leaf.NewStream(b, leaf.StreamOptions{Name: "speed", Type: number, Rate: 100})
			return ticking(func(c *bt.Context) bt.Status {
				stream.Send(c, leaf.New(c, number, fields{"data": 1 + int(c.Now()/(50*time.Millisecond))}))
				if c.Now() < 100*time.Millisecond {
					return bt.Running
				}
				return later
			})
		}), `<Sequence><ForceSuccess><Timeout msec="200"><Own/></Timeout></ForceSuccess><Sleep msec="5000"/></Sequence>`, `
expect:
  - {publish: Own, with: {data: 1}, count: 6}
  - {publish: Own, with: {data: 2}}
  - {publish: Own, with: {data: 0}, count: 3}
  - {never: {publish: Own}, after: 251ms}`)
	}
}

func TestAWrongStreamIsALoadError(t *testing.T) {
	for says, spoil := range map[string]func(*bt.Builder, *leaf.StreamOptions){
		"needs a rate":           func(_ *bt.Builder, o *leaf.StreamOptions) { o.Rate = -1 },
		"an action and a stream": func(b *bt.Builder, _ *leaf.StreamOptions) { spin(b) },
		"is not a std_msgs/msg/Int32": func(b *bt.Builder, o *leaf.StreamOptions) {
			o.Stop = leaf.MessageType(b, "std_msgs/msg/Bool").Zero()
		},
	} {
		_, err := load(t, own(func(b *bt.Builder) behavior {
			options := leaf.StreamOptions{Name: "speed", Type: leaf.MessageType(b, "std_msgs/msg/Int32")}
			spoil(b, &options)
			leaf.NewStream(b, options)
			return ticking(func(*bt.Context) bt.Status { return bt.Success })
		}), `<Own/>`, "")
		assert.ErrorContains(t, err, says)
	}
}

func TestVerifyMakesNoMessageOfAStream(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"t.xml": `<root BTCPP_format="4"><BehaviorTree ID="Main">
			<ReactiveSequence><Guard/><Own/></ReactiveSequence></BehaviorTree></root>`,
		"m.yaml": "version: 1\ntree: t.xml\nconditions: {Guard: {topic: ok, type: std_msgs/msg/Bool, when: data}}\n" +
			"invariants: [{while: Own, holds: Guard}]",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	made := 0
	build := func(b *bt.Builder) (leaf.StreamOptions, func(*bt.Context) *msgs.Message) {
		number := leaf.MessageType(b, "std_msgs/msg/Int32")
		return leaf.StreamOptions{Name: "speed", Type: number}, func(*bt.Context) *msgs.Message {
			made++
			return number.Zero()
		}
	}
	var options verify.Options
	options.Nodes = nodes.NewRegistry()
	require.NoError(t, leaf.RegisterStream(options.Nodes, bt.Spec{ID: "Own"}, build))
	result, err := verify.Run(t.Context(), "m.yaml", options)
	require.NoError(t, err)
	assert.Equal(t, verify.Proved, result.Verdict)
	assert.Zero(t, made)
}
