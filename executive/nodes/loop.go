package nodes

import (
	"fmt"
	"strings"

	bt "github.com/espalier-bt/espalier/executive"
)

func registerLoops(r *bt.Registry) {
	traits := bt.Traits{Returns: success, OnSuccess: running, OnFailure: failure, OnSkipped: running, Pauses: true}
	register := func(id, example, doc string, build func(*bt.Builder) bt.Behavior[int64]) {
		add(r, bt.Spec{ID: id, Kind: bt.Decorator, Traits: traits,
			Example: `queue="` + example + `" value="{item}"`, Doc: doc}, build)
	}
	register("LoopInt", "1;2;3",
		"Runs its child once for each item of `queue`, starting at most one per tick. The child's "+
			"FAILURE ends it; `if_empty` comes in the tick after the last item. The queue is read when the loop starts, and "+
			"a halt rewinds it. An entry with no value is an empty queue.", buildLoop[int](bt.TypeInt))
	register("LoopBool", "true;false", "LoopInt for truths.", buildLoop[bool](bt.TypeBool))
	register("LoopDouble", "0.5;1.5", "LoopInt for reals.", buildLoop[float64](bt.TypeFloat))
	register("LoopString", "dock;door", "LoopInt for strings. Spaces are part of an item.",
		buildLoop[string](bt.TypeString))
}

// The state counts the items taken.
func buildLoop[T bt.PortType](itemType bt.Type) func(*bt.Builder) bt.Behavior[int64] {
	return func(b *bt.Builder) bt.Behavior[int64] {
		read := queuePort(b, itemType)
		item := bt.Out[T](b, "value", "the current item")
		ifEmpty := bt.In(b, "if_empty", bt.Success, "the result once no item is left")
		b.Traits().Returns = resultsOf(ifEmpty)
		queue := b.Slot()
		step := func(c *bt.Context, taken *int64) bt.Status {
			if c.ChildStatus(0) != bt.Running {
				if queue.Get(c).IsNone() {
					queue.Set(c, read(c))
				}
				items, ok := queue.Get(c).List()
				if !ok || int(*taken) == items.Len() {
					return ifEmpty.Get(c)
				}
				v, err := c.Convert(itemType, items.Index(int(*taken)))
				if err != nil {
					c.Fault(fmt.Errorf("in the queue: %w", err))
				}
				item.SetValue(c, v)
				*taken++
			}
			switch c.TickChild(0) {
			case bt.Failure:
				return bt.Failure
			case bt.Success:
				c.ResetChild(0)
			}
			return bt.Running
		}
		rewind := func(c *bt.Context, taken *int64) {
			*taken = 0
			queue.Set(c, bt.Value{})
		}
		return bt.Behavior[int64]{Halt: rewind, Tick: func(c *bt.Context, taken *int64) bt.Status {
			result := step(c, taken)
			if result.Finished() || result == bt.Skipped && *taken == 0 {
				rewind(c, taken)
			}
			return result
		}}
	}
}

// queuePort gives a reader that returns a list, or nothing.
func queuePort(b *bt.Builder, itemType bt.Type) func(*bt.Context) bt.Value {
	port := bt.Required[bt.Value](b, "queue", "items separated by ;, or an entry with such text or a list")
	key, isKey := port.Key()
	if !isKey {
		literal, _ := port.Literal()
		list, err := splitQueue(literal, itemType, b)
		if err != nil {
			b.Errorf("separate the items with ;", "the queue of %s: %v", b.ID(), err)
		}
		return func(*bt.Context) bt.Value { return list }
	}
	b.CheckFirstValue(key, func(first bt.Value) error {
		_, err := splitQueue(first, itemType, b)
		return err
	})
	return func(c *bt.Context) bt.Value {
		list, err := splitQueue(key.Get(c), itemType, c)
		if err != nil {
			c.Fault(fmt.Errorf("the queue {%s}: %w", key.Name(), err))
		}
		return list
	}
}

// converter is a Builder or a Context, which know how the tree reads numbers.
type converter interface {
	Convert(t bt.Type, v bt.Value) (bt.Value, error)
}

func splitQueue(queue bt.Value, itemType bt.Type, tree converter) (bt.Value, error) {
	if queue.IsNone() || queue.Kind() == bt.KindList {
		return queue, nil
	}
	text, ok := queue.Text()
	if !ok {
		return queue, fmt.Errorf("%v is neither text nor a list", queue)
	}
	var items []bt.Value
	for text != "" {
		var part string
		part, text, _ = strings.Cut(text, ";")
		item, err := tree.Convert(itemType, bt.String(part))
		if err != nil {
			return queue, err
		}
		items = append(items, item)
	}
	return bt.NewList(items...), nil
}
