package replay

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/msgs"
)

const clockTopic = "/clock"

// Selection says what of a bag is played, and how.
type Selection struct {
	// From and Until count from the bag's first message. A zero Until is the bag's end.
	From, Until time.Duration
	// Remap gives topics of the bag the names that the mission knows them by.
	Remap map[string]string
	// SimTime takes ROS time from the bag's /clock, and not from the times of its messages.
	SimTime bool
}

// Feed plays the topics that a mission reads from a bag. No other topic is decoded.
type Feed struct {
	// Start is the ROS time at which the window opens, and Length the window's.
	Start, Length time.Duration
	// Missing lists the mission's topics that the bag does not have.
	Missing []string

	reader  *bag.Reader
	file    string
	query   bag.Query
	latched []string
	// routes gives the subscriptions of each topic.
	routes    map[*bag.Topic][]int
	clock     *bag.Topic
	clockType *msgs.Type
	stop      func()
}

// NewFeed matches a bag's topics with a plan's. file names the bag in errors.
func NewFeed(reader *bag.Reader, file string, loaded *plan.Plan, selection Selection) (*Feed, error) {
	whole := time.Duration(reader.End - reader.Start)
	until := min(cmp.Or(selection.Until, whole), whole)
	if selection.From < 0 || selection.From > until {
		return nil, fmt.Errorf("%s: nothing lies from %v to %v: the bag is %v long", file, selection.From, cmp.Or(selection.Until, whole), whole)
	}
	if until-selection.From > Longest {
		return nil, fmt.Errorf("%s: its messages span %v, and a replay can span %v (did the recorder's clock jump? choose a window with from and until)", file, until-selection.From, Longest)
	}
	f := &Feed{
		Start: time.Duration(reader.Start) + selection.From, Length: until - selection.From,
		reader: reader, file: file, routes: map[*bag.Topic][]int{}, stop: func() {},
		query: bag.Query{Topics: []string{}, From: reader.Start + int64(selection.From), Until: reader.Start + int64(until) + 1},
	}
	names, err := selection.names(reader)
	for i := 0; i < len(loaded.Topics) && err == nil; i++ {
		err = f.route(loaded, i, names)
	}
	if err == nil && selection.SimTime {
		err = f.findClock(loaded.Mission.Types, names)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return f, nil
}

// Absence warns of the Missing topics.
func (f *Feed) Absence() string {
	var recorded []string
	for _, t := range f.reader.Topics {
		recorded = append(recorded, FullName(t.Name))
	}
	return fmt.Sprintf("%s has no %s, which the mission reads (remap one of its topics: %s)", f.file, strings.Join(f.Missing, " or "), yamlfile.Choices(f.Missing[0], recorded))
}

// FullName puts a relative name in the root namespace.
func FullName(name string) string { return path.Join("/", name) }

// names gives each topic of a bag its name for the mission.
func (s Selection) names(reader *bag.Reader) (map[*bag.Topic]string, error) {
	names, recorded := map[*bag.Topic]string{}, []string{}
	for _, t := range reader.Topics {
		names[t], recorded = FullName(t.Name), append(recorded, FullName(t.Name))
	}
	for _, from := range slices.Sorted(maps.Keys(s.Remap)) {
		if !slices.Contains(recorded, FullName(from)) {
			return nil, fmt.Errorf("there is no topic %s to remap (the bag's name comes first; %s)", from, yamlfile.Choices(FullName(from), recorded))
		}
		for i, t := range reader.Topics {
			if recorded[i] == FullName(from) {
				names[t] = FullName(s.Remap[from])
			}
		}
	}
	return names, nil
}

// fullType gives "pkg/msg/Name" also for the "pkg/Name" of old bags.
func fullType(name string) string {
	if strings.Count(name, "/") == 1 {
		return strings.Replace(name, "/", "/msg/", 1)
	}
	return name
}

func (f *Feed) route(loaded *plan.Plan, index int, names map[*bag.Topic]string) error {
	wanted := loaded.Topics[index]
	var other *bag.Topic
	found := false
	for _, t := range f.reader.Topics {
		if names[t] != wanted.Resolved {
			continue
		}
		if fullType(t.Type) != wanted.TypeName {
			other = t
			continue
		}
		recorded, err := t.Resolve(loaded.Mission.Types)
		if err != nil {
			return err
		}
		if recorded.Hash() != wanted.Type.Hash() {
			return fmt.Errorf("topic %s was recorded with another definition of %s than the mission's", t.Name, t.Type)
		}
		found, f.routes[t], f.query.Topics = true, append(f.routes[t], index), append(f.query.Topics, t.Name)
		if t.TransientLocal || wanted.QoS.TransientLocal {
			f.latched = append(f.latched, t.Name)
		}
	}
	switch {
	case found, wanted.IsPattern:
	case other != nil:
		return fmt.Errorf("topic %s has the type %q, but the mission reads %s as %s (change the mission's type, or remap another topic to it)",
			other.Name, other.Type, wanted.Resolved, wanted.TypeName)
	case !slices.Contains(f.Missing, wanted.Resolved):
		f.Missing = append(f.Missing, wanted.Resolved)
	}
	return nil
}

// findClock starts ROS time at the window's first /clock, so that it begins with no jump.
func (f *Feed) findClock(types *msgs.Registry, names map[*bag.Topic]string) (err error) {
	if f.clockType, err = types.Message("rosgraph_msgs/msg/Clock"); err != nil {
		return err
	}
	query := bag.Query{Topics: []string{}, From: f.query.From, Until: f.query.Until}
	for _, t := range f.reader.Topics {
		if names[t] == clockTopic && fullType(t.Type) == f.clockType.Name {
			f.clock, query.Topics, f.query.Topics = t, []string{t.Name}, append(f.query.Topics, t.Name)
		}
	}
	for m, err := range f.reader.Messages(query) {
		if err == nil {
			f.Start, err = f.readClock(m)
		}
		return err
	}
	return fmt.Errorf("there is no rosgraph_msgs/msg/Clock on %s in the window (use bag time)", clockTopic)
}

func (f *Feed) readClock(m bag.Message) (time.Duration, error) {
	tick, err := f.clockType.Decode(m.Data)
	if err != nil {
		return 0, fmt.Errorf("topic %s: %w", m.Topic.Name, err)
	}
	return time.Duration(tick.Int("clock.sec"))*time.Second + time.Duration(tick.Int("clock.nanosec")), nil
}

// Play schedules the window's messages, with its opening at the present time.
// Each publisher's latched message from before the window comes first, as old as it is. Call Stop after the run.
func (f *Feed) Play(d *Driver) {
	if f.clock != nil {
		d.SetROSTime(f.Start)
	}
	f.playLatched(d)
	next, stop := iter.Pull2(f.reader.Messages(f.query))
	f.stop = stop
	offset := d.Now.Steady - time.Duration(f.query.From)
	var m bag.Message
	var pump func()
	pump = func() {
		for ok := true; ok && d.err == nil; {
			if m.Topic != nil {
				f.deliver(d, m)
			}
			var err error
			m, err, ok = next()
			d.Fail(err)
			if wait := time.Duration(m.Time) + offset - d.Now.Steady; ok && wait > 0 {
				d.After(wait, pump)
				return
			}
		}
	}
	pump()
}

func (f *Feed) playLatched(d *Driver) {
	if len(f.latched) == 0 || f.query.From == f.reader.Start {
		return
	}
	// Publishers that the bag cannot tell apart may each have latched one on /tf_static, so a few are kept there.
	const keptTransforms = 64
	earlier := map[*bag.Topic][]bag.Message{}
	for m, err := range f.reader.Messages(bag.Query{Topics: f.latched, Until: f.query.From}) {
		if err != nil {
			d.Fail(err)
			return
		}
		list, kept := earlier[m.Topic], keptTransforms
		if m.Topic.Type != "tf2_msgs/msg/TFMessage" {
			list = slices.DeleteFunc(list, func(old bag.Message) bool { return old.Publisher == m.Publisher })
			kept = conditions.MaxPublishers
		}
		// Dropping one beyond the limit could hide a stop, so one too many stay, and the condition is unknown.
		earlier[m.Topic] = append(list[max(0, len(list)-kept):], m)
	}
	for _, t := range f.reader.Topics {
		for _, m := range earlier[t] {
			f.deliver(d, m)
		}
	}
}

func (f *Feed) deliver(d *Driver, m bag.Message) {
	if m.Topic == f.clock {
		now, err := f.readClock(m)
		if err != nil {
			d.Fail(fmt.Errorf("%s: %w", f.file, err))
		}
		d.SetROSTime(now)
	}
	for _, index := range f.routes[m.Topic] {
		t := d.Endpoints().Topics[index].Type
		sample, err := t.Decode(m.Data)
		if err != nil {
			d.Fail(fmt.Errorf("%s: topic %s: the message at %v is not a %s: %w", f.file, m.Topic.Name, time.Duration(m.Time-f.reader.Start), t.Name, err))
			return
		}
		if m.Topic.TransientLocal {
			d.publishersOf(index).latches = true
		}
		age := time.Duration(max(0, f.query.From-m.Time))
		d.Publish(m.Publisher, core.Sample{Topic: index, Message: sample, Sent: time.Duration(m.Sent), Age: age})
	}
}

// Stop ends a Play.
func (f *Feed) Stop() { f.stop() }
