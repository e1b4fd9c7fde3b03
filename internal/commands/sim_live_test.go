//go:build cgo && !rcl

package commands

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive/nodes"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

func TestSimOverDDSReportsACollisionAndEndsWithItsInput(t *testing.T) {
	domain, release, err := ros.ReserveDomain()
	require.NoError(t, err)
	defer release()
	t.Setenv("ROS_DOMAIN_ID", strconv.Itoa(domain))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	root := espalier.newRootCommand(nodes.NewRegistry())
	root.SetArgs([]string{"sim", "../../config/worlds/door.yaml", "--loopback", "--json", "--speed=20", "--exit-on-eof", "--ros-args", "-r", "__ns:=/r1", "-r", "navigate_to_pose:=go"})
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(io.Discard)
	go func() { stdout.CloseWithError(root.ExecuteContext(ctx)) }()

	node, err := ros.Open(ros.Config{Config: transport.Config{Name: "client", Domain: domain, Loopback: true}})
	require.NoError(t, err)
	defer func() { assert.NoError(t, node.Close()) }()
	action, err := node.Config().Types.Action("nav2_msgs/NavigateToPose")
	require.NoError(t, err)
	goal, err := action.Goal.Zero().With("pose.pose.position.x", 6)
	require.NoError(t, err)
	client, err := node.ActionClient("/r1/go", action, ros.ActionHandler{})
	require.NoError(t, err)

	// The request can be lost while discovery is one-sided, so send until the simulator has a goal.
	var records []model.Record
	var started bool
	var sent time.Time
	for lines := json.NewDecoder(output); ; {
		var record model.Record
		if err = lines.Decode(&record); err != nil {
			break
		}
		records = append(records, record)
		started = started || record.Type == model.RecordGoalStart
		require.NoError(t, node.Spin(0))
		if !started && client.Ready() && time.Since(sent) > 5*time.Second {
			require.NoError(t, client.SendGoal(uuid.New(), goal))
			sent = time.Now()
		}
		if record.Type == model.RecordCollision {
			require.NoError(t, input.Close())
		}
	}

	require.NoError(t, ctx.Err(), "it should have ended with its input")
	var exit *exitError
	require.ErrorAs(t, err, &exit)
	assert.Equal(t, exitFailed, exit.code)
	assert.Equal(t, model.Point{4, 0.6}, records[0].World.Door.To)
	assert.Equal(t, 1, records[len(records)-1].Summary.Collisions)
}
