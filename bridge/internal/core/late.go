package core

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// A name that is first known in a tick adds an endpoint to the core's, for good. The driver opens it after
// that Step. Until then no server is ready and discovery is not over, so it needs no rules of its own.

// MaxLate is how many endpoints a core opens for names that are first known while it runs.
const MaxLate = 256

func countLate[T any](list []Endpoint[T]) (count int) {
	for i := range list {
		if list[i].IsLate {
			count++
		}
	}
	return count
}

// linkLate finds an endpoint in one of the core's lists, or adds it.
func linkLate[T any](c *Core, list *[]Endpoint[T], endpoint Endpoint[T]) (int, error) {
	if index := slices.IndexFunc(*list, endpoint.same); index >= 0 {
		return index, nil
	}
	e := &c.endpoints
	if countLate(e.Topics)+countLate(e.Actions)+countLate(e.Services)+countLate(e.Publishers) >= MaxLate {
		return 0, fmt.Errorf("%s would be one too many: entries may bring %d new names", endpoint.Name, MaxLate)
	}
	endpoint.IsLate = true
	// Views, trees and snapshots share the old list.
	*list = append(slices.Clip(*list), endpoint)
	c.open(c.endpoints)
	return len(*list) - 1, nil
}

// FullName reads and resolves a name.
func (v View) FullName(c *executive.Context, naming *Naming) (name, resolved string, err error) {
	if name, err = naming.Read(c); err == nil {
		resolved, err = v.core.resolve(naming, name)
	}
	return name, resolved, err
}

func (c *Core) resolve(naming *Naming, name string) (string, error) {
	resolved, err := c.tree.resolve(name)
	if err == nil && naming.publishes && isLockTopic(c.endpoints.Publishers, resolved) {
		err = fmt.Errorf("%s is the topic of a lock, so no leaf can publish there", resolved)
	}
	return resolved, err
}

// destination gives the endpoint to which a leaf sends now, and its full name. A name that will not do is a fault.
func destination[T any](c *executive.Context, list *[]Endpoint[T], pattern int, naming *Naming) (int, string) {
	core := coreOf(c)
	if core.explored {
		return pattern, core.supposedName(c, naming)
	}
	index := pattern
	name, resolved, err := core.View().FullName(c, naming)
	if err == nil {
		index, err = linkLate(core, list, (*list)[pattern].Named(name, resolved))
	}
	if err != nil {
		c.Fault(err)
	}
	return index, resolved
}

// publisherOf gives the endpoint of a message that an earlier process had not sent.
func (c *Core) publisherOf(unsent Unsent) (int, error) {
	p := c.tree.Leaves[unsent.Node].Publisher
	if p.naming == nil || c.explored {
		return p.endpoint, nil
	}
	resolved, err := c.resolve(p.naming, unsent.Topic)
	if err != nil {
		return 0, err
	}
	return linkLate(c, &c.endpoints.Publishers, c.endpoints.Publishers[p.endpoint].Named(unsent.Topic, resolved))
}

// aim gives a request its endpoint and its resource. One that replaces another keeps that one's.
func aim(c *executive.Context, request *goals.Request, naming *Naming) {
	core := coreOf(c)
	for i := range core.tracker.Goals {
		if g := &core.tracker.Goals[i]; g.Owner == request.Owner && g.Claim == goals.Wanted {
			request.Action, request.Resource = g.Action, g.Resource
			return
		}
	}
	var name string
	if request.IsStream() {
		request.Action, name = destination(c, &core.endpoints.Publishers, request.Action, naming)
	} else {
		request.Action, name = destination(c, &core.endpoints.Actions, request.Action, naming)
	}
	if !naming.IsResource {
		return
	}
	if !slices.Contains(core.endpoints.Resources, name) {
		core.endpoints.Resources = append(slices.Clip(core.endpoints.Resources), name)
	}
	request.Resource = slices.Index(core.endpoints.Resources, name)
}

// NamedTopic is what a condition follows whose topic or frames come from entries.
type NamedTopic struct {
	// Name is as it was last read, or says why it could not be. It is empty before the first look.
	Name  string `json:"name"`
	Topic int    `json:"topic"`
}

// topicOf gives the topic that a condition follows now.
func (r *readings) topicOf(leaf *Condition) int {
	if named := &r.Conditions[leaf.index].Named; named.Name != "" {
		return named.Topic
	}
	return leaf.Topic
}

// readName gives the name for NamedTopic.
func (leaf *Condition) readName(c *executive.Context) (string, error) {
	name, err := leaf.Naming.Read(c)
	if err != nil {
		return err.Error(), err
	}
	return name, nil
}

// readOldName tells whether this tick has read a condition, and then named another topic for it.
func (t *tickReads) readOldName(ctx *executive.Context) bool {
	return !t.core.explored && slices.ContainsFunc(t.core.tree.named, func(leaf *Condition) bool {
		state := &t.core.inputs.Conditions[leaf.index]
		if state.Forced || leaf.index >= len(t.read) || !t.read[leaf.index] {
			return false
		}
		name, _ := leaf.readName(ctx)
		return name != state.Named.Name
	})
}

// follow moves a condition to the topic that its entries name now. Nothing that the old one said counts there.
func (leaf *Condition) follow(c *executive.Context) {
	core := coreOf(c)
	if core.explored {
		return
	}
	name, err := leaf.readName(c)
	state := &core.inputs.Conditions[leaf.index]
	if name == state.Named.Name {
		return
	}
	topic := leaf.Topic
	if err == nil {
		topic, err = core.inputs.subscribeLate(leaf, name)
	}
	if err != nil {
		topic = leaf.Topic
	}
	// The leaf's own tick reads the new topic at once, and after any other move followNames asks for one.
	old, wantsTick, anyChanged := state.Condition, core.schedule.GuardChanged, core.inputs.AnyChanged
	state.Named = NamedTopic{name, topic}
	core.inputs.beginCondition(leaf)
	state.Forced, state.ForcedTruth, state.Wait = old.Forced, old.ForcedTruth, old.Wait
	state.AwaitFresh(core.world)
	if err != nil {
		// While discovery lasts, on_unknown does not apply. So a wrong name is never SUCCESS.
		state.Topic = conditions.Topic{Problem: err.Error(), Discovering: leaf.OnUnknown == executive.Success}
	} else if endpoint := &core.endpoints.Topics[topic]; endpoint.Feed.Kind == PoseFeed {
		core.inputs.samplePose(topic, endpoint)
	}
	core.inputs.review(leaf)
	state.DropChanges()
	core.schedule.GuardChanged, core.inputs.AnyChanged = wantsTick, anyChanged
}

func (r *readings) subscribeLate(leaf *Condition, name string) (int, error) {
	endpoint := r.core.endpoints.Topics[leaf.Topic]
	if endpoint.Feed.Kind == PoseFeed {
		endpoint.Feed.Frames = framesIn(name)
		return linkLate(r.core, &r.core.endpoints.Topics, endpoint)
	}
	resolved, err := r.core.tree.resolve(name)
	if err != nil {
		return leaf.Topic, err
	}
	return linkLate(r.core, &r.core.endpoints.Topics, endpoint.Named(name, resolved))
}

// names lists what the conditions with a Naming follow.
func (r *readings) names() (names []string) {
	for _, leaf := range r.core.tree.named {
		names = append(names, r.Conditions[leaf.index].Named.Name)
	}
	return names
}

// followNames ends a tick, so that a condition listens from when its topic is named, and not from when it is read.
// It takes what names gave before that tick.
func (r *readings) followNames(before []string) {
	if !r.core.run.Phase.Live() {
		return
	}
	for i, leaf := range r.core.tree.named {
		_ = r.core.machine.With(leaf.Node, leaf.follow) // A name that will not do makes the leaf unknown.
		// A tree that sets the entry back and forth in each tick must not be ticked without a pause.
		if r.Conditions[leaf.index].Named.Name != before[i] {
			r.core.schedule.GuardChanged = true
		}
	}
}

// frameSeparator joins two frames to one name.
const frameSeparator = "\n"

func framesIn(name string) tf.Pair {
	of, in, _ := strings.Cut(name, frameSeparator)
	return tf.Pair{Of: of, In: in}
}

// ConditionFrames is ConditionTopic for a condition on where one frame is in another.
func (l *Linker) ConditionFrames(b *executive.Builder, pair tf.Pair) (int, *Naming) {
	name, naming := l.name(b, pair.Of+frameSeparator+pair.In)
	topic, _ := l.Transforms(framesIn(name)) // The mission has looked the type up already.
	return topic, naming
}

// IsOnGraph is false for what a driver does not open: a pattern, and a late pair of frames, which others feed.
func (e Endpoint[T]) IsOnGraph() bool { return !e.IsPattern && (!e.IsLate || e.Feed.Kind != PoseFeed) }

// WithTopic adds a subscription for each pattern that could stand for a topic of this full name and type.
func (e Endpoints) WithTopic(resolved, typeName string) Endpoints {
	for _, pattern := range e.Topics {
		if pattern.TypeName == typeName && pattern.Fits(resolved) {
			union(&e.Topics, []Endpoint[msgs.Type]{pattern.Named(resolved, resolved)}, Endpoint[msgs.Type].same)
		}
	}
	return e
}
