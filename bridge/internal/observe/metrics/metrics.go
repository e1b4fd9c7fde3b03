// Package metrics counts what a node's missions do, and serves that to Prometheus.
package metrics

import (
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// patience drops a scraper that has stopped sending or reading.
const patience = 10 * time.Second

// stopBuckets are seconds, from a server on this machine to one that outlasts the default cancel_timeout.
var stopBuckets = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30}

// Metrics lasts as long as its node, through every mission.
type Metrics struct {
	ticks, overruns, unconfirmed, broken prometheus.Counter
	missions, goals, halts, changes      *prometheus.CounterVec
	haltToStop                           *prometheus.HistogramVec
	now                                  present

	server *http.Server
	served chan struct{}
}

// Serve answers GET /metrics until Close, which also closes the listener.
func Serve(listener net.Listener) *Metrics {
	registry := prometheus.NewRegistry()
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		made := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
		registry.MustRegister(made)
		return made
	}
	counter := func(name, help string) prometheus.Counter { return counters(name, help).WithLabelValues() }
	m := &Metrics{
		ticks:       counter("espalier_ticks_total", "Ticks of the tree."),
		overruns:    counter("espalier_tick_overruns_total", "Ticks that ended more than a period late."),
		unconfirmed: counter("espalier_unconfirmed_stops_total", "Halted goals that outlasted their cancel_timeout."),
		broken:      counter("espalier_broken_invariants_total", "Breaches of an invariant."),
		missions:    counters("espalier_missions_total", "Trees that have ended.", "result"),
		goals:       counters("espalier_goals_total", "Goals and streams, by how they ended.", "endpoint", "outcome"),
		halts:       counters("espalier_guard_halts_total", "Goals and streams that a condition halted.", "condition"),
		changes:     counters("espalier_condition_changes_total", "Changes of a condition's value.", "condition", "to"),
		haltToStop: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "espalier_halt_to_stop_seconds", Help: "Time from a halt until the server has ended the goal.",
			Buckets: stopBuckets,
		}, []string{"endpoint"}),
		served: make(chan struct{}),
	}
	registry.MustRegister(m.haltToStop, &m.now, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	m.server = &http.Server{
		Handler: routes, ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: 5 * time.Minute,
		ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() {
		defer close(m.served)
		_ = m.server.Serve(listener) // It ends with Close, and a mission must not end with it.
	}()
	return m
}

// Close stops serving.
func (m *Metrics) Close() error {
	err := m.server.Close()
	<-m.served
	return err
}
