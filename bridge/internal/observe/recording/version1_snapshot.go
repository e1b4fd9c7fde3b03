package recording

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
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

func readSnapshotV1(text []byte, types *decoder) (storedSnapshot, error) {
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
	}, err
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

func (t topicV1) migrate() core.TopicState { return core.TopicState(t) }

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
	return core.ConditionState{
		Latest: core.Reading(c.Latest), First: core.Reading(c.First), Changed: c.Changed, Before: c.Before, Lagged: c.Lagged,
		Holding: c.Holding, TrueSince: c.TrueSince, Forced: c.Forced, ForcedTruth: c.ForcedTruth,
		Shown: c.Shown, WasShown: c.WasShown, Stored: c.Stored, StartedAt: c.StartedAt, SamplesAtStart: c.SamplesAtStart,
		Waiting: c.Waiting, WaitingSince: c.WaitingSince, ComplainAt: c.ComplainAt,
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
