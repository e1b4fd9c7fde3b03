package recording

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// snapshotV1 is a snapshot of version 1. It and its parts are frozen: when the core's state changes, only the migration does.
type snapshotV1 struct {
	AfterGap bool
	Tree     string
	Machine  []byte
	Tracker  struct {
		Guarded, WantsTick bool
		Now                time.Duration
		Last               goals.ID
		Goals              []goalV1
		Outcomes           []outcomeV1
		Servers            []serverV1
	}
	State struct {
		Clock                     struct{ Steady, ROS time.Duration }
		World, TreeTime, ReviewAt time.Duration
		Phase                     core.Phase
		Reason                    string
		Ticks, LastCall           uint64
		Schedule                  struct {
			NextTick, Budget    time.Duration
			Woken, GuardChanged bool
		}
		Topics        []topicV1
		Conditions    []conditionV1
		AnyChanged    bool
		ServicesReady []bool
		Calls         []callV1
		Watches       []invariantV1
		Frames        []linkV1
		Odometry      []velocityV1
	}
}

// readSnapshotV1 also gives what completes the snapshot once its tree is known.
func readSnapshotV1(text []byte, types *decoder) (storedSnapshot, func(*core.Snapshot), error) {
	var old snapshotV1
	err := unmarshal(text, &old, types)
	s, t := old.State, old.Tracker
	return storedSnapshot{
		AfterGap: old.AfterGap, Tree: old.Tree, Machine: old.Machine,
		Lasting: core.Lasting{Run: core.Run{
			Phase: s.Phase, Reason: s.Reason, Ticks: s.Ticks, TreeTime: s.TreeTime, Invariants: migrated(s.Watches, invariantV1.migrate),
		}},
		Transient: core.Transient{
			Clock: core.Clock(s.Clock), World: s.World, Schedule: core.Schedule(s.Schedule),
			Inputs: core.Inputs{
				Topics: migrated(s.Topics, topicV1.migrate), Conditions: migrated(s.Conditions, conditionV1.migrate),
				AnyChanged: s.AnyChanged, ReviewAt: s.ReviewAt,
				Frames: migrated(s.Frames, linkV1.migrate), Odometry: migrated(s.Odometry, velocityV1.migrate),
			},
			Tracker: goals.State{
				Guarded: t.Guarded, Now: t.Now, Last: t.Last, WantsTick: t.WantsTick, Goals: migrated(t.Goals, goalV1.migrate),
				Outcomes: migrated(t.Outcomes, outcomeV1.migrate), Servers: migrated(t.Servers, serverV1.migrate),
			},
			Calls: core.Calls{Ready: s.ServicesReady, Open: migrated(s.Calls, callV1.migrate), Last: s.LastCall},
		},
	}, old.completeConditions, err
}

type goalV1 struct {
	Request struct {
		Owner            goals.Owner
		Name             string
		Action, Resource int
		Timeouts         struct{ Server, Accept, Cancel time.Duration }
		Message          *msgs.Message
	}
	ID, Run                                                goals.ID
	Phase                                                  goals.Phase
	Claim                                                  goals.Claim
	Status                                                 goals.Status
	Feedback, Result                                       *msgs.Message
	Ask, Cancel                                            struct{ At, Gap time.Duration }
	Since, HaltedAt, DeniedSince, DeniedAt                 time.Duration
	ServerChanged, Cancelled, Refused, Unconfirmed, Denied bool
}

func (g goalV1) migrate() goals.Goal {
	r := g.Request
	return goals.Goal{
		Request: goals.Request{
			Owner: r.Owner, Name: r.Name, Action: r.Action, Resource: r.Resource, Timeouts: goals.Timeouts(r.Timeouts), Message: r.Message,
		},
		ID: g.ID, Run: g.Run, Phase: g.Phase, Claim: g.Claim, Since: g.Since, Status: g.Status,
		Feedback: g.Feedback, Result: g.Result, ServerChanged: g.ServerChanged, Ask: goals.Retry(g.Ask),
		HaltedAt: g.HaltedAt, Cancelled: g.Cancelled, Cancel: goals.Retry(g.Cancel), Refused: g.Refused,
		Unconfirmed: g.Unconfirmed, Denied: g.Denied, DeniedSince: g.DeniedSince, DeniedAt: g.DeniedAt,
	}
}

type outcomeV1 struct {
	Owner            goals.Owner
	Action           int
	Reason           goals.Reason
	Feedback, Result *msgs.Message
}

func (o outcomeV1) migrate() goals.Outcome {
	return goals.Outcome{Owner: o.Owner, Action: o.Action, Reason: o.Reason, Feedback: o.Feedback, Result: o.Result}
}

type serverV1 struct {
	Ready  bool
	GoneAt time.Duration
}

func (s serverV1) migrate() goals.Server { return goals.Server{Ready: s.Ready, GoneAt: s.GoneAt} }

type topicV1 struct {
	OpenedAt   time.Duration
	Sample     *msgs.Message
	ReceivedAt time.Duration
	Samples    uint64
	Publishers int
	Gone       bool
	Problem    string
}

// migrate gives the last sample to one publisher that stands for all, as the samples of version 1 do.
func (t topicV1) migrate() core.TopicState {
	topic := conditions.Topic{OpenedAt: t.OpenedAt}
	if t.Sample != nil {
		topic.Receive(0, conditions.Sample{Message: t.Sample, ReceivedAt: t.ReceivedAt}, t.ReceivedAt)
	}
	topic.Samples, topic.Matched, topic.Gone, topic.Problem = t.Samples, t.Publishers, t.Gone, t.Problem
	return core.TopicState{Topic: topic}
}

type readingV1 struct {
	Truth  core.Truth
	Why    string
	Sample *msgs.Message
}

type conditionV1 struct {
	Latest, First                                       readingV1
	Before, ForcedTruth, Shown                          core.Truth
	Changed, Lagged, Holding, Forced, WasShown, Waiting bool
	TrueSince, StartedAt, WaitingSince, ComplainAt      time.Duration
	Stored                                              *msgs.Message
	SamplesAtStart                                      uint64
}

func (c conditionV1) migrate() core.ConditionState {
	state := core.ConditionState{Shown: c.Shown, WasShown: c.WasShown, Stored: c.Stored}
	state.Condition = conditions.Condition{
		Settled: true, Forced: c.Forced, ForcedTruth: c.ForcedTruth,
		Latest: core.Reading(c.Latest), Holding: c.Holding, TrueSince: c.TrueSince,
		Changes: conditions.Changes{Offered: c.Before, Lagging: c.Lagged},
		Wait: conditions.Wait{
			StartedAt: c.StartedAt, Waiting: c.Waiting, Since: c.WaitingSince, ReportAt: c.ComplainAt,
		},
	}
	if c.Changed {
		state.Changes.Queue[0], state.Changes.Count = core.Reading(c.First), 1
	}
	return state
}

// completeConditions gives each condition its copy of its topic, which only the tree can name.
func (old *snapshotV1) completeConditions(s *core.Snapshot) {
	for i, leaf := range s.Tree.Conditions() {
		if i < len(s.Inputs.Conditions) && leaf.Topic < len(s.Inputs.Topics) {
			state := &s.Inputs.Conditions[i]
			state.Topic = s.Inputs.Topics[leaf.Topic].Clone()
			state.Wait.GotFresh = state.Topic.Samples != old.State.Conditions[i].SamplesAtStart
		}
	}
}

type callV1 struct {
	Node                   executive.NodeID
	Service                int
	Request                *msgs.Message
	ID                     uint64
	ReplyTimeout, Deadline time.Duration
	Done                   bool
	Reason                 goals.Reason
	Response               *msgs.Message
}

func (c callV1) migrate() core.Call { return core.Call(c) }

type invariantV1 struct{ Happened, Broken, Early bool }

func (i invariantV1) migrate() core.InvariantState {
	state := core.InvariantState{Broken: i.Broken}
	if i.Happened {
		state.Memory = 1
	}
	return state
}

type linkV1 struct {
	Child, Parent     string
	Transform         struct{ X, Y, Z, QX, QY, QZ, QW float64 }
	Stamp, ReceivedAt time.Duration
	Static            bool
}

func (l linkV1) migrate() tf.Link {
	return tf.Link{
		Child: l.Child, Parent: l.Parent, Transform: tf.Transform(l.Transform), Stamp: l.Stamp, ReceivedAt: l.ReceivedAt, Static: l.Static,
	}
}

type velocityV1 struct {
	At   time.Duration
	X, Y float64
}

func (v velocityV1) migrate() core.Velocity { return core.Velocity(v) }
