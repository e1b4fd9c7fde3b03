package timeline

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// mostWaits bounds the waits that are put into words.
const mostWaits = 8

// Wait is one thing that a mission waits for.
type Wait struct {
	Text string `json:"text"`
	// Guard is the condition whose value holds the mission up, or NoNode.
	Guard executive.NodeID `json:"guard"`
	// Why is what core.View.Why said of the guard.
	Why string `json:"-"`
}

func waitFor(c core.View, guard executive.NodeID, format string, args ...any) Wait {
	return Wait{fmt.Sprintf(format, args...), guard, c.Why(c.Tree().Leaves[guard].Condition)}
}

func unguarded(text string) Wait { return Wait{Text: text, Guard: executive.NoNode} }

// Outdated tells whether the guard of a wait has another reason by now, though perhaps the same value.
func (w Wait) Outdated(c core.View) bool { return w.Why != c.Why(c.Tree().Leaves[w.Guard].Condition) }

// Waiting says what the mission waits for, with the values that decide its guards.
func Waiting(c core.View) string {
	if c.Phase() == core.Paused {
		return "it is paused"
	}
	if waits := Waits(c); waits != nil {
		return Tell(c, waits)
	}
	return "nothing is running"
}

// HeldBy lists the waits for guards.
func HeldBy(c core.View) []Wait {
	return slices.DeleteFunc(Waits(c), func(w Wait) bool { return w.Guard == executive.NoNode })
}

// Tell joins waits, each with the values that decide its guard.
func Tell(c core.View, waits []Wait) string {
	var parts []string
	for _, w := range waits {
		if w.Guard != executive.NoNode {
			grounds := c.Grounds(w.Guard).String()
			if grounds == "" && c.Condition(w.Guard).Truth != core.Unknown {
				grounds = w.Why
			}
			w.Text = strings.TrimSuffix(w.Text+": "+grounds, ": ")
		}
		parts = append(parts, w.Text)
	}
	return strings.Join(parts, "; ")
}

// Waits lists the halted goals that have yet to end, and then what each of the deepest running nodes waits for.
func Waits(c core.View) (waits []Wait) {
	var tips []executive.NodeID
	if c.Phase() == core.Running {
		tips = runningTips(c, 0, nil)
	}
	count := len(tips)
	for g := range c.Goals {
		if g.Claim == goals.Halted && g.Out() && !g.IsStream() {
			if count++; len(waits) < mostWaits {
				waits = append(waits, unguarded(stopping(c, &g)))
			}
		}
	}
	for _, node := range tips[:min(len(tips), mostWaits-len(waits))] {
		waits = append(waits, waitOf(c, &c.Tree().Nodes[node]))
	}
	if count > len(waits) {
		waits = append(waits, unguarded(fmt.Sprintf("%d more are running", count-len(waits))))
	}
	return waits
}

func runningTips(c core.View, node executive.NodeID, tips []executive.NodeID) []executive.NodeID {
	if c.Machine().Status(node) != executive.Running {
		return tips
	}
	before := len(tips)
	for _, child := range c.Tree().Nodes[node].Children {
		tips = runningTips(c, child, tips)
	}
	if len(tips) == before {
		tips = append(tips, node)
	}
	return tips
}

func stopping(c core.View, g *goals.Goal) string {
	switch server := c.Endpoints().DestinationOf(g.Request); {
	case g.Refused:
		return fmt.Sprintf("%s is still running, as %s refuses to cancel goal %d", g.Name, server, g.ID)
	case g.Unconfirmed:
		return fmt.Sprintf("%s may still be running, as %s has not stopped goal %d", g.Name, server, g.ID)
	}
	return g.Name + " is stopping"
}

func waitOf(c core.View, node *executive.NodeInfo) Wait {
	leaf := c.Tree().Leaves[node.Node]
	endpoint := c.EndpointOf(node.Node)
	switch {
	case len(node.Children) > 0:
		return waitOfParent(c, node)
	case leaf.Kind == core.ConditionLeaf && c.Condition(node.Node).Truth == core.Unknown:
		return waitFor(c, node.Node, "%s is unknown: %s on %s", node.Name, c.Condition(node.Node).Why, endpoint)
	case leaf.Kind == core.ConditionLeaf:
		return unguarded(node.Name + " waits for a new sample on " + endpoint)
	case leaf.Kind == core.ServiceLeaf:
		return unguarded(node.Name + " waits for a reply from " + endpoint)
	}
	for g := range c.Goals {
		if g.Owner == goals.Owner(node.Node) && g.Claim == goals.Wanted {
			return unguarded(node.Name + " " + waitOfGoal(c, &g, endpoint))
		}
	}
	return unguarded(node.Name + " is running")
}

// waitOfParent is for a control or a decorator that returns RUNNING by itself.
func waitOfParent(c core.View, node *executive.NodeInfo) Wait {
	nodes := c.Tree().Nodes
	if guard, wanted, found := c.Awaited(node.Node); found {
		return waitFor(c, guard, "waiting for %s to be %v", nodes[guard].Name, wanted)
	}
	text, last := fmt.Sprintf("%s at %s:%d keeps running", node.Name, filepath.Base(node.File), node.Line), node
	for len(last.Children) > 0 {
		last = &nodes[last.Children[len(last.Children)-1]]
	}
	for guard := last.Node; guard > node.Node; guard-- {
		if c.WasRead(guard) {
			return waitFor(c, guard, "%s, with %s %v", text, nodes[guard].Name, c.Condition(guard).Truth)
		}
	}
	if node.Kind == executive.Control {
		text = node.Name + " goes on in the next tick"
	}
	return unguarded(text)
}

func waitOfGoal(c core.View, g *goals.Goal, endpoint string) string {
	for other := range c.Goals {
		shares := g.Resource != goals.NoResource && other.Resource == g.Resource
		if g.Phase == goals.Queued && shares && other.Claim == goals.Halted && other.Out() {
			return fmt.Sprintf("waits for goal %d of %s to end", other.ID, other.Name)
		}
	}
	switch {
	case g.IsStream() && g.Out():
		return "streams on " + endpoint
	case g.IsStream():
		return "waits to stream on " + endpoint
	case g.Phase < goals.Sent && !c.ActionReady(g.Action):
		return "waits for a server on " + endpoint
	case g.Phase < goals.Sent:
		return "waits to send a goal to " + endpoint
	case g.Phase == goals.Sent:
		return fmt.Sprintf("waits for %s to accept goal %d", endpoint, g.ID)
	}
	return fmt.Sprintf("waits for the result of goal %d from %s", g.ID, endpoint)
}
