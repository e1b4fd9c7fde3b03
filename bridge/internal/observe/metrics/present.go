package metrics

import (
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

var (
	stateGauge = prometheus.NewDesc("espalier_mission_state",
		"1 for the state that the mission is in.", []string{"state"}, nil)
	conditionGauge = prometheus.NewDesc("espalier_condition",
		"A condition of the running tree: 1 true, 0 false, -1 unknown.", []string{"condition", "node"}, nil)
	unconfirmedGauge = prometheus.NewDesc("espalier_unconfirmed_stops",
		"Goals that may still be moving the robot: halted ones past their cancel_timeout, and those of earlier runs.",
		nil, nil)

	truthNumbers = [...]float64{core.Unknown: -1, core.False: 0, core.True: 1}
)

// present is how things stand. The tick stores numbers, and a scrape makes the series.
type present struct {
	phase       atomic.Uint32
	unconfirmed atomic.Int64
	// conditions is nil unless a tree is live.
	conditions atomic.Pointer[conditions]
}

// conditions holds a core.Truth for each of a tree's condition leaves.
type conditions struct {
	tree   *core.Tree
	nodes  []executive.NodeID
	truths []atomic.Uint32
}

// Describe implements prometheus.Collector.
func (*present) Describe(out chan<- *prometheus.Desc) {
	for _, gauge := range []*prometheus.Desc{stateGauge, conditionGauge, unconfirmedGauge} {
		out <- gauge
	}
}

// Collect implements prometheus.Collector.
func (p *present) Collect(out chan<- prometheus.Metric) {
	set := func(gauge *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, value, labels...)
	}
	current := core.Phase(p.phase.Load())
	for phase := core.Idle; phase <= core.Faulted; phase++ {
		value := 0.0
		if phase == current {
			value = 1
		}
		set(stateGauge, value, phase.String())
	}
	set(unconfirmedGauge, float64(p.unconfirmed.Load()))
	if c := p.conditions.Load(); c != nil {
		for i, node := range c.nodes {
			name := label(c.tree.Nodes[node].Name)
			set(conditionGauge, truthNumbers[c.truths[i].Load()], name, strconv.Itoa(int(node)))
		}
	}
}

// label mends a text that the client library would panic on.
func label(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
