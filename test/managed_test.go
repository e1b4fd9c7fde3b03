//go:build cgo

package test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// transition returns once the node has replied.
func transition(w *harness.World, label string) bool {
	replies := make(chan bool, 1)
	w.Do(func() error {
		service, err := w.Node.Config().Types.Service("lifecycle_msgs/srv/ChangeState")
		if err != nil {
			return err
		}
		request, err := service.Request.New(map[string]any{"transition": map[string]any{"label": label}})
		if err != nil {
			return err
		}
		var client *ros.Client
		client, err = w.Node.Client("espalier/change_state", service, ros.ClientHandler{
			Ready: func(ready bool) {
				if ready {
					_, err := client.Call(request)
					assert.NoError(w.T, err)
				}
			},
			Reply: func(_ int64, reply *msgs.Message) {
				assert.NoError(w.T, client.Close())
				replies <- reply.Bool("success")
			},
		})
		return err
	})
	return harness.Next(w.T, replies, "the reply to "+label)
}

func TestAReconfiguredNodeIsGuardedAndRecordedAnew(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	server := w.Server("navigate_to_pose")
	mission := w.Mission("actions: {Go: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, server_timeout: 1m, accept_timeout: 1m}}", "<Go/>")
	node := w.Run(mission, "--managed", "--record=run", "--ros-args", "-p", "autostart:=true", "-p", "run_on_activate:=true")
	first := w.Accept(server)
	for _, label := range []string{"deactivate", "cleanup", "configure", "activate"} {
		assert.True(t, transition(w, label), label)
	}
	assert.Same(t, first, harness.Next(t, server.Cancels, "the cancel of the deactivation"))

	second := w.Accept(server)
	node.Stderr.Await("recording in run/run-0002")
	assert.NoError(t, node.Signal(syscall.SIGKILL))
	assert.Same(t, second, harness.Next(t, server.Cancels, "the guardian's cancel"))
	assert.NotContains(t, node.Stderr.String(), "no goal journal")
	assert.Zero(t, w.Start("replay", mission, "run/run-0001").Exit())
}
