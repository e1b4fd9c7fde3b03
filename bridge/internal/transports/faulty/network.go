// Package faulty is an in-memory ROS graph that fails on purpose, for tests.
// It drops, delays, duplicates and reorders messages, by chance from a seed or
// by rule, and it freezes, kills and restarts nodes.
//
// Faults strike where a message is received. Each node draws from its own
// stream of chance, so a seed repeats whenever the nodes' inputs do. All is
// safe from any goroutine, and works inside a testing/synctest bubble.
package faulty

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/transports/memory"
)

// Kind is a kind of message.
type Kind int

// The kinds of message. A Rule's zero Kind matches all.
const (
	Sample Kind = iota + 1
	Request
	Reply
)

// Chances are the faults that strike any message. Probabilities run from 0 to 1.
type Chances struct {
	Drop, Duplicate float64
	// MaxDelay holds each message for a random time. That reorders different
	// topics and services, but each keeps its own order, as on DDS.
	MaxDelay time.Duration
	// Reorder is the chance that a delayed message may be overtaken on its own topic or service too.
	Reorder float64
}

// Rule is a fault for chosen messages. Chance leaves those alone.
type Rule struct {
	// Kind, Suffix and To choose the messages: by kind, by the end of the topic's
	// or service's name, and by the receiving node. Each may be left out.
	Kind       Kind
	Suffix, To string
	// Count is how many messages the rule strikes. Zero is all, until it is removed.
	Count int

	Drop, Duplicate bool
	// Delay holds the message, and lets later ones overtake it.
	Delay time.Duration
}

// Network is a graph, and the faults that it has now.
type Network struct {
	graph *memory.Graph
	seed  uint64

	mu      sync.Mutex // guards the network and its nodes
	opened  uint64
	chances Chances
	rules   []*Rule
}

// New returns a network that is sound until it is told otherwise.
func New(seed uint64) *Network { return &Network{graph: memory.NewGraph(), seed: seed} }

// Open adds a node. Rules know it by its name, and the graph by that with a slash before it.
func (w *Network) Open(name string) *Node {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.opened++
	return &Node{network: w, name: name, inner: w.graph.Open("/" + name), random: rand.New(rand.NewPCG(w.seed, w.opened))}
}

// SetChances replaces the random faults. The zero value ends them.
func (w *Network) SetChances(c Chances) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.chances = c
}

// Add puts a rule after the others. The first that matches a message strikes it.
func (w *Network) Add(r Rule) (remove func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rules = append(w.rules, &r)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.remove(&r)
	}
}

// DropNext drops the next message of a kind whose name ends in suffix, as in DropNext(Reply, "send_goal").
func (w *Network) DropNext(kind Kind, suffix string) {
	w.Add(Rule{Kind: kind, Suffix: suffix, Count: 1, Drop: true})
}

func (w *Network) remove(r *Rule) {
	w.rules = slices.DeleteFunc(w.rules, func(other *Rule) bool { return other == r })
}

// fate is what happens to one message.
type fate struct {
	copies    int
	delay     time.Duration
	overtaken bool // may be
}

func (w *Network) fate(to *Node, kind Kind, name string) fate {
	for _, r := range w.rules {
		if r.Kind != 0 && r.Kind != kind || r.To != "" && r.To != to.name || !strings.HasSuffix(name, r.Suffix) {
			continue
		}
		r.Count--
		if r.Count == 0 {
			w.remove(r)
		}
		return fate{copies(r.Drop, r.Duplicate), r.Delay, r.Delay > 0}
	}
	c, random := w.chances, to.random
	return fate{
		copies:    copies(random.Float64() < c.Drop, random.Float64() < c.Duplicate),
		delay:     time.Duration(random.Int64N(int64(max(c.MaxDelay, 0)) + 1)),
		overtaken: random.Float64() < c.Reorder,
	}
}

func copies(drop, duplicate bool) int {
	switch {
	case drop:
		return 0
	case duplicate:
		return 2
	}
	return 1
}
