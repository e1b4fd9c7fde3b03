//go:build cgo && linux && makerelease

package release_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// maker makes one recording.
type maker struct {
	*harness.World
	recording string
}

var liveRuns = map[string]func(maker){
	"door": func(m maker) {
		m.start("sim", "config/worlds/door.yaml", "--loopback")
		require.Zero(m.T, m.record("config/missions/door.yaml").Exit())
	},
	"pause-and-lost-publisher": pauseAndLosePublisher,
	"managed":                  runTwoJobs,
	"patrol":                   shippedMission("patrol", 6, 13),
	"delivery":                 shippedMission("delivery", 4),
	"nav2": func(m maker) {
		m.start("sim", "config/worlds/nav2.yaml", "--loopback")
		require.NoError(m.T, m.recordNewest("config/missions/nav2.yaml", m.recording))
		require.NoFileExists(m.T, m.recording+"/nav2_0.mcap")
	},
	"busy": runBusyMission,
}

func (m maker) start(args ...string) *harness.Process {
	return m.StartWith(func(cmd *exec.Cmd) { cmd.Dir = "" }, args...)
}

func (m maker) record(mission string, args ...string) *harness.Process {
	return m.start(append([]string{"run", mission, "--loopback", "--freeze-timeout=1m", "--record", m.recording}, args...)...)
}

// recordNewest runs a mission under a smaller limit than the flag can give, so that its oldest files are soon dropped.
func (m maker) recordNewest(mission, folder string) error {
	return bridge.Run(m.T.Context(), mission, bridge.RunOptions{
		Domain: m.Domain, Loopback: true, Log: io.Discard, FreezeTimeout: time.Minute, StateDir: m.Folder,
		Record: folder, RecordLimit: 1,
	})
}

// recordFiles keeps only some files of a recording, by their numbers. Each starts from a snapshot in mid-run.
func (m maker) recordFiles(mission string, numbers ...int) {
	name := filepath.Base(m.recording)
	path := func(number int) string { return fmt.Sprintf("%s/%s/%s_%d.mcap", m.Folder, name, name, number) }
	done := make(chan error, 1)
	go func() { done <- m.recordNewest(mission, filepath.Join(m.Folder, name)) }()
	for _, number := range numbers {
		require.Eventually(m.T, func() bool {
			_, err := os.Stat(path(number + 1))
			return err == nil
		}, harness.Patience, 20*time.Millisecond)
		data, err := os.ReadFile(path(number))
		require.NoError(m.T, err)
		require.NoError(m.T, os.WriteFile(fmt.Sprintf("%s_%d.mcap", m.recording, number), data, 0o644))
	}
	require.NoError(m.T, harness.Next(m.T, done, "the mission's end"))
}

func shippedMission(name string, numbers ...int) func(maker) {
	return func(m maker) {
		m.start("sim", "config/worlds/"+name+".yaml", "--loopback")
		m.recordFiles("config/missions/"+name+".yaml", numbers...)
	}
}

// runBusyMission keeps two goals and a call out for some seconds, so that every snapshot of that time has them.
func runBusyMission(m maker) {
	m.start("sim", "--loopback")
	m.Do(func() error {
		trigger, err := m.Node.Config().Types.Service("std_srvs/srv/Trigger")
		if err == nil {
			_, err = m.Node.Server("slow", trigger, func(request ros.Request) {
				m.Node.After(2*time.Second, func() { assert.NoError(m.T, request.Reply(trigger.Response.Zero())) })
			})
		}
		return err
	})
	m.recordFiles("inputs/busy.yaml", 3)
}

func pauseAndLosePublisher(m maker) {
	server := m.Server("navigate_to_pose")
	publisher := m.start("sim", "--loopback", "--ros-args", "-r", "navigate_to_pose:=unused")
	executive := m.record("inputs/guarded.yaml")
	m.Accept(server)
	saveJournal(m, executive)
	m.trigger("espalier/pause")
	m.trigger("espalier/resume")
	m.Accept(server)
	require.NoError(m.T, publisher.Signal(syscall.SIGINT))
	executive.Stderr.Await("goal 2 stopped")
	m.Topic("emergency_stop", ros.QoS{Reliable: true, TransientLocal: true, Depth: 1}).Once(false)
	goal := m.Accept(server)
	m.Do(func() error { return goal.Finish(ros.GoalSucceeded, nil) })
	require.Zero(m.T, executive.Exit())
}

func (m maker) trigger(name string) {
	replies := make(chan bool, 1)
	m.Do(func() error {
		service, err := m.Node.Config().Types.Service("std_srvs/srv/Trigger")
		if err != nil {
			return err
		}
		var client *ros.Client
		client, err = m.Node.Client(name, service, ros.ClientHandler{
			Ready: func(ready bool) {
				if ready {
					_, err := client.Call(service.Request.Zero())
					assert.NoError(m.T, err)
				}
			},
			Reply: func(_ int64, reply *msgs.Message) { replies <- reply.Bool("success") },
		})
		return err
	})
	require.True(m.T, harness.Next(m.T, replies, "the reply of "+name))
}

func runTwoJobs(m maker) {
	m.start("sim", "--loopback", "--clock")
	node := m.record("inputs/guarded.yaml", "--managed", "--ros-args", "-p", "autostart:=true", "-p", "use_sim_time:=true")
	node.Stderr.Await("active")
	ready, results := make(chan bool, 8), make(chan ros.GoalStatus, 1)
	var client *ros.ActionClient
	var action *msgs.Action
	m.Do(func() (err error) {
		if action, err = m.Node.Config().Types.Action("btcpp_ros2_interfaces/action/ExecuteTree"); err != nil {
			return err
		}
		client, err = m.Node.ActionClient("bt_execution", action, ros.ActionHandler{
			Ready:    func(isReady bool) { ready <- isReady },
			Response: func(id ros.GoalID, _ bool) { assert.NoError(m.T, client.AskResult(id)) },
			Result:   func(_ ros.GoalID, status ros.GoalStatus, _ *msgs.Message) { results <- status },
		})
		return err
	})
	require.True(m.T, harness.Next(m.T, ready, "the node's action"))
	for _, job := range []map[string]any{{"payload": "{x: 0.3}"}, {"target_tree": "Turn"}} {
		goal, err := action.Goal.New(job)
		require.NoError(m.T, err)
		m.Do(func() error { return client.SendGoal(uuid.New(), goal) })
		require.Equal(m.T, ros.GoalSucceeded, harness.Next(m.T, results, "the job's result"))
	}
	require.NoError(m.T, node.Signal(syscall.SIGINT))
	require.Zero(m.T, node.Exit())
}
