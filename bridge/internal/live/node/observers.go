package node

import (
	"errors"
	"strconv"

	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosargs"
)

const (
	recordFolder = "record"
	recordLimit  = "record_limit"
	// mostMiB keeps a limit in bytes far from overflowing.
	mostMiB = 1 << 32
)

// Observing says who follows the node's runs. Each field that is set replaces its parameter.
type Observing struct {
	Record string
	// RecordLimit is in bytes, though its parameter is in MiB.
	RecordLimit int64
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
	return []params.Declaration{
		{Name: recordFolder, Default: "", ReadOnly: true, Description: "the folder to which each run's recording is added"},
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
type observers struct{ node *Node }

// taps gives those of a mission that has loaded.
func (o *observers) taps(loaded *plan.Plan) (taps []host.Tap) {
	n := o.node
	if folder := params.Get[string](n.Params, recordFolder); folder != "" {
		limit := n.options.RecordLimit
		if limit <= 0 {
			limit = params.Get[int64](n.Params, recordLimit) << 20
		}
		recorder, err := recording.Create(folder, loaded, recording.Options{
			Node: n.ROS.Config(), ReadFile: n.loading.ReadFile, Limit: limit, Add: true,
			Warn: func(message string) { n.Log.Warn(message) }, Began: func(run string) { n.Log.Info("recording in " + run) },
		})
		n.WarnMissing("a recording", err)
		if err == nil {
			taps = append(taps, recorder)
		}
	}
	return taps
}
