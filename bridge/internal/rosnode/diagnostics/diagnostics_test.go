package diagnostics

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rostest"
)

func TestStatusesComeEachSecondAndOnDemand(t *testing.T) {
	rostest.Run(t, func(p rostest.Pair) {
		status := Status{Name: "mission", Message: "running"}
		u, err := Start(p.Node, Options{Collect: func() []Status { return []Status{status} }, Now: func() time.Time { return time.Unix(7, 0) }})
		require.NoError(p, err)
		arrays := p.Collect("/diagnostics", "diagnostic_msgs/DiagnosticArray")
		p.Spin(2500 * time.Millisecond)
		status = Status{Error, "mission", "a cancel is unconfirmed", []Value{{"goals", "1"}}}
		u.Publish()
		u.Stop()
		p.Spin(2 * time.Second)

		require.Len(p, *arrays, 3)
		assert.Equal(p, "running", (*arrays)[1].Text("status[0].message"))
		assert.EqualValues(p, 7, (*arrays)[2].Int("header.stamp.sec"))
		got, err := (*arrays)[2].Message("status[0]").MarshalJSON()
		require.NoError(p, err)
		assert.JSONEq(p, `{"level": 2, "name": "espalier: mission", "message": "a cancel is unconfirmed",
			"hardware_id": "/r1/espalier", "values": [{"key": "goals", "value": "1"}]}`, string(got))
	})
}
