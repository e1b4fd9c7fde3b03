package leaf_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// isFar registers a condition that is true above 1, has an error at 13, and panics at 14.
func isFar(change func(*leaf.ConditionOptions)) func(*bt.Registry) error {
	return func(r *bt.Registry) error {
		return leaf.RegisterCondition(r, bt.Spec{ID: "IsFar"}, func(b *bt.Builder) leaf.ConditionOptions {
			options := leaf.ConditionOptions{
				Name: "range", Type: leaf.MessageType(b, "std_msgs/msg/Float64"), MaxAge: time.Second, AllSources: true,
				When: func(m *msgs.Message) (bool, error) {
					switch m.Float("data") {
					case 13:
						return true, errors.New("unlucky")
					case 14:
						panic("very unlucky")
					}
					return m.Float("data") > 1, nil
				},
			}
			change(&options)
			return options
		})
	}
}

const spinWhileFar = `<ReactiveSequence><WaitUntil><IsFar/></WaitUntil><Spin/></ReactiveSequence>`

func TestAConditionInGoIsAGuardLikeAnyOther(t *testing.T) {
	for event, why := range map[string]string{
		"publisher: rear, message: {data: 0.5}": "IsFar is false",
		"message: {data: 13}":                   "unlucky",
		"message: {data: 14}":                   "When panicked: very unlucky",
		"message: {data: 5}, age: 2s":           "older than max_age",
	} {
		timeline := passes(t, isFar(func(*leaf.ConditionOptions) {}), spinWhileFar, `
duration: 1s
actions: {Spin: {succeed_after: never}}
events:
  - {topic: range, message: {data: 5}, every: 100ms}
  - {at: 550ms, topic: range, `+event+`}
expect: [{goal: Spin, count: 1}, {cancel: Spin, within: 1ms, of: 550ms}]`)
		assert.Contains(t, timeline, why)
	}
}

func TestAConditionWithBadOptionsDoesNotLoad(t *testing.T) {
	for cause, change := range map[string]func(*leaf.ConditionOptions){
		"has nothing to test":  func(o *leaf.ConditionOptions) { o.When = nil },
		"a negative duration":  func(o *leaf.ConditionOptions) { o.HoldFor = -1 },
		"has no header.stamp":  func(o *leaf.ConditionOptions) { o.MaxStampAge = time.Second },
		"SKIPPED as OnUnknown": func(o *leaf.ConditionOptions) { o.OnUnknown = bt.Skipped },
	} {
		_, err := load(t, isFar(change), spinWhileFar, "expect: [{goal: Spin}]")
		assert.ErrorContains(t, err, cause)
	}
}

func TestAMessageFromAHaltLeavesAfterABriefFalse(t *testing.T) {
	passes(t, own(func(b *bt.Builder) behavior {
		empty := leaf.MessageType(b, "std_msgs/msg/Empty")
		stop := leaf.NewPublisher(b, leaf.PublisherOptions{Name: "stop", Type: empty})
		return behavior{
			Tick: func(*bt.Context, *bt.NoState) bt.Status { return bt.Running },
			Halt: func(c *bt.Context, _ *bt.NoState) { assert.True(t, stop.Publish(c, empty.Zero())) },
		}
	}), `<ReactiveSequence><Guard/><Own/></ReactiveSequence>`, `
events:
  - {topic: ok, message: {data: true}}
  - {at: 1s, topic: ok, message: {data: false}}
  - {at: 1s, topic: ok, message: {data: true}}
expect: [{publish: Own, within: 1ms, of: 1s}]`)
}
