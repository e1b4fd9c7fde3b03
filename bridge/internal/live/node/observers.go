package node

import (
	"errors"
	"net"
	"strconv"

	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/observe/groot"
	"github.com/espalier-bt/espalier/bridge/internal/observe/metrics"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosargs"
)

const (
	recordFolder   = "record"
	recordLimit    = "record_limit"
	metricsAddress = "metrics"
	grootAddress   = "groot2"
	// mostMiB keeps a limit in bytes far from overflowing.
	mostMiB = 1 << 32
)

// Observing says who follows the node's runs. Each field that is set replaces its parameter.
type Observing struct {
	Record string
	// RecordLimit is in bytes, though its parameter is in MiB.
	RecordLimit int64
	// Metrics and Groot2 are each a [HOST:]PORT.
	Metrics, Groot2 string
}

// parameters declares the observers' parameters, and adds to overrides what the command line has set.
func (o Observing) parameters(overrides map[string]rosargs.Param) []params.Declaration {
	given := func(name string, value any, isSet bool) {
		if isSet {
			overrides[name] = rosargs.Param{Value: value, Source: "the command line"}
		}
	}
	given(recordFolder, o.Record, o.Record != "")
	given(recordLimit, max(1, o.RecordLimit>>20), o.RecordLimit > 0)
	given(metricsAddress, o.Metrics, o.Metrics != "")
	given(grootAddress, o.Groot2, o.Groot2 != "")
	for _, name := range []string{metricsAddress, grootAddress} {
		// YAML reads a bare port as a number.
		if port, isNumber := overrides[name].Value.(int64); isNumber {
			asText := overrides[name]
			asText.Value = strconv.FormatInt(port, 10)
			overrides[name] = asText
		}
	}
	return []params.Declaration{
		{Name: metricsAddress, Default: "", ReadOnly: true, Check: checkAddress, Description: "where to serve metrics"},
		{Name: grootAddress, Default: "", ReadOnly: true, Check: checkAddress, Description: "where Groot2 may watch"},
		{Name: recordFolder, Default: "", ReadOnly: true, Description: "the folder to which each run is added"},
		{
			Name: recordLimit, Default: int64(recording.DefaultLimit >> 20), ReadOnly: true,
			Description: "the most MiB that all the recordings in that folder take",
			Check: func(value any) error {
				if size := value.(int64); size < 1 || size > mostMiB {
					return errors.New("it must be from 1 to " + strconv.Itoa(mostMiB))
				}
				return nil
			},
		},
	}
}

// observers follow the node's runs. None of them can keep a mission from starting, or change its result.
type observers struct {
	node *Node
	// Each of these is nil unless it is being served.
	metrics *metrics.Metrics
	groot   *groot.Publisher
}

// serve opens the ports, which stay open from one mission to the next.
func (o *observers) serve() {
	if listener := o.listen(metricsAddress, "metrics"); listener != nil {
		o.metrics = metrics.Serve(listener)
		o.node.Log.Info("metrics are at http://" + listener.Addr().String() + "/metrics")
	}
	if listener := o.listen(grootAddress, "a port for Groot2"); listener != nil {
		o.groot = groot.Serve(listener)
		o.node.Log.Info("Groot2 can watch at " + listener.Addr().String())
	}
}

// listen gives nil if the parameter is empty, or its address cannot be had.
func (o *observers) listen(parameter, part string) net.Listener {
	address := params.Get[string](o.node.Params, parameter)
	if address == "" {
		return nil
	}
	listener, err := listen(address)
	o.node.WarnMissing(part, err)
	return listener
}

func (o *observers) close() {
	var err error
	if o.metrics != nil {
		err = o.metrics.Close()
	}
	if o.groot != nil {
		err = errors.Join(err, o.groot.Close())
	}
	if err != nil {
		o.node.Log.Warn(err.Error())
	}
}

// taps gives those of a mission that has loaded.
func (o *observers) taps(loaded *plan.Plan) (taps []host.Tap) {
	n := o.node
	if o.metrics != nil {
		overruns := func() int { return n.Host.Stats().Overruns }
		taps = append(taps, o.metrics.Tap(overruns, func() int { return n.Host.EarlierUnstopped() }))
	}
	if o.groot != nil {
		taps = append(taps, o.groot.Tap())
	}
	if folder := params.Get[string](n.Params, recordFolder); folder != "" {
		limit := n.options.RecordLimit
		if limit <= 0 {
			limit = params.Get[int64](n.Params, recordLimit) << 20
		}
		recorder, err := recording.Create(folder, loaded, recording.Options{
			Node: n.ROS.Config(), ReadFile: n.loading.ReadFile, Limit: limit, Add: true,
			Warn:  func(message string) { n.Log.Warn(message) },
			Began: func(run string) { n.Log.Info("recording in " + run) },
		})
		n.WarnMissing("a recording", err)
		if err == nil {
			taps = append(taps, recorder)
		}
	}
	return taps
}
