package leaf

import (
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// ConditionOptions are the keys of a condition's binding. Those left at zero have the same defaults.
type ConditionOptions struct {
	Name string
	Type *msgs.Type
	QoS  transport.QoS
	// When is what must hold, and Select, if set, tells the samples that count. They are called for every
	// sample, between ticks, and must depend on nothing else. An error or a panic makes the condition unknown.
	When, Select func(*msgs.Message) (bool, error)
	// AllSources is sources: all.
	AllSources                                bool
	MaxAge, MaxStampAge, HoldFor, GiveUpAfter time.Duration
	// OnUnknown is Success, Failure or Running, if it is set.
	OnUnknown executive.Status
	Fresh     bool
	// Queue is how many samples may wait their turn. Of the other limits, only MaxAge goes with it.
	Queue int
	// Store is given each new sample that the leaf reads, to write to its output ports.
	Store func(*executive.Context, *msgs.Message)
}

// RegisterCondition adds a leaf that can be a guard. It is SUCCESS when true, FAILURE when false, and RUNNING
// when unknown. If the options' Type is nil, as after a failed MessageType, the rest is not used.
func RegisterCondition(
	r *executive.Registry, spec executive.Spec, build func(*executive.Builder) ConditionOptions,
) error {
	spec.Kind, spec.Traits = executive.Condition, executive.Traits{Effect: executive.Senses}
	return executive.Register(r, spec, func(b *executive.Builder) stateless {
		o := build(b)
		if !typed(b, o.Type) {
			return unusable()
		}
		o.check(b)
		l := linker(b)
		topic, naming := l.ConditionTopic(b, o.Name, o.Type, o.QoS)
		return l.Condition(b, core.ConditionSpec{
			Topic: topic, Naming: naming,
			When: testOf(o.When, "When"), Select: testOf(o.Select, "Select"),
			AllSources: o.AllSources, MaxAge: o.MaxAge, MaxStampAge: o.MaxStampAge, HoldFor: o.HoldFor,
			GiveUpAfter: o.GiveUpAfter, OnUnknown: o.OnUnknown, Fresh: o.Fresh, Store: o.Store, Queue: o.Queue,
		})
	})
}

func (o *ConditionOptions) check(b *executive.Builder) {
	if o.When == nil {
		b.Errorf("set When in its options", "%s has nothing to test", b.ID())
	}
	if min(o.MaxAge, o.MaxStampAge, o.HoldFor, o.GiveUpAfter) < 0 {
		b.Errorf("leave it at zero for none", "%s has a negative duration in its options", b.ID())
	}
	if _, stamped := core.StampField(o.Type); o.MaxStampAge > 0 && !stamped {
		b.Errorf("use MaxAge, which counts from a sample's arrival",
			"%s has no header.stamp for MaxStampAge to read", o.Type)
	}
	guards := o.AllSources || o.Fresh || o.OnUnknown != executive.Idle || max(o.MaxStampAge, o.HoldFor, o.GiveUpAfter) > 0
	if o.Queue < 0 || o.Queue > core.MaxQueue || o.Queue > 0 && guards {
		b.Errorf("leave out the options of a guard", "%s needs a Queue of at most %d, and no limit but MaxAge",
			b.ID(), core.MaxQueue)
	}
	allowed := []executive.Status{executive.Idle, executive.Running, executive.Success, executive.Failure}
	if !slices.Contains(allowed, o.OnUnknown) {
		b.Errorf("use Running, Success or Failure", "%s cannot have %v as OnUnknown", b.ID(), o.OnUnknown)
	}
}

func testOf(test func(*msgs.Message) (bool, error), name string) core.Test {
	if test == nil {
		return nil
	}
	return func(_ *executive.Context, sample *msgs.Message) (holds bool, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				holds, err = false, fmt.Errorf("%s panicked: %v", name, cause)
			}
		}()
		return test(sample)
	}
}
