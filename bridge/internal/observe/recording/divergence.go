package recording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Divergence is the first step at which a replay does not do as its recording did.
type Divergence struct {
	// At counts from the oldest snapshot.
	At   time.Duration
	Tick uint64
	// Recorded and Replayed say what each did in that step.
	Recorded, Replayed string
}

func (d *Divergence) Error() string {
	return fmt.Sprintf("the runs part at %.3f s, in tick %d:\n  recorded: %s\n  replayed: %s", d.At.Seconds(), d.Tick, d.Recorded, d.Replayed)
}

func (p *player) compare(clock core.Clock, recorded, replayed *step) *Divergence {
	if p.Changed {
		// Locks follow from the goals, and the changed mission may have others.
		isLock := func(e core.Effect) bool { return e.Kind == core.OpenLock || e.Kind == core.ShutLock }
		recorded.effects = slices.DeleteFunc(recorded.effects, isLock)
		replayed.effects = slices.DeleteFunc(slices.Clone(replayed.effects), isLock)
	}
	var describe func(own, other *step) string
	switch {
	case !slices.EqualFunc(recorded.effects, replayed.effects, p.sameEffect):
		describe = p.describeEffects
	case recorded.phase != replayed.phase:
		describe = func(s, _ *step) string { return "the mission stands at " + s.phase.String() }
	case p.Changed:
		return nil
	case recorded.ticked != replayed.ticked || recorded.status != replayed.status ||
		!slices.Equal(recorded.nodes, replayed.nodes) || !slices.Equal(recorded.to, replayed.to):
		describe = p.describeTick
	default:
		return nil
	}
	return &Divergence{clock.Steady - p.origin, p.Core.Ticks(), describe(recorded, replayed), describe(replayed, recorded)}
}

func (p *player) sameEffect(a, b core.Effect) bool {
	// A foreign goal's ID is recorded only in the input that lists it.
	a.Foreign = b.Foreign
	if p.Changed {
		a.Node, a.Exclusive = b.Node, b.Exclusive
	}
	if a.Message != nil && b.Message != nil && a.Message.Equal(b.Message) {
		a.Message = b.Message
	}
	return a == b
}

func (p *player) describeEffects(s, other *step) string {
	if len(s.effects) == 0 {
		return "sends nothing"
	}
	parts := make([]string, len(s.effects))
	for i, e := range s.effects {
		kind := effectKinds[e.Kind]
		name, _ := kind.endpoint(p.Core.Endpoints(), e.Endpoint)
		parts[i] = kind.verb + " " + name
		if e.Kind <= core.ForgetGoal {
			parts[i] = fmt.Sprintf("%s goal %d on %s", kind.verb, e.Goal, name)
		}
		if e.Message != nil && i < len(other.effects) && other.effects[i].Message != nil {
			parts[i] += firstDifference("", e.Message, other.effects[i].Message)
		}
	}
	return strings.Join(parts, ", and ")
}

// firstDifference names a field in which a message differs from another, with its value.
func firstDifference(path string, m, other *msgs.Message) string {
	if m.Type().Hash() != other.Type().Hash() {
		return " with " + m.String()
	}
	for i, field := range m.Type().Fields {
		own, theirs := m.At(i), other.At(i)
		if inner, ok := own.(*msgs.Message); ok && !inner.Equal(theirs.(*msgs.Message)) {
			return firstDifference(path+field.Name+".", inner, theirs.(*msgs.Message))
		} else if text := fmt.Sprint(own); !ok && text != fmt.Sprint(theirs) {
			return fmt.Sprintf(" with %s%s = %.200s", path, field.Name, text)
		}
	}
	return ""
}

func (p *player) describeTick(s, other *step) string {
	for i, node := range s.nodes {
		if i >= len(other.nodes) || node != other.nodes[i] || s.to[i] != other.to[i] {
			info := executive.NodeInfo{Name: "a node of an earlier tree"}
			if tree := p.Core.Tree(); tree != nil && int(node) < len(tree.Nodes) {
				info = tree.Nodes[node]
			}
			return fmt.Sprintf("%s at %s:%d turns %v", info.Name, info.File, info.Line, executive.Status(s.to[i]))
		}
	}
	if !s.ticked {
		return "does not tick"
	}
	return fmt.Sprintf("the tick ends with the root %v", s.status)
}
