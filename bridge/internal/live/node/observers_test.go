package node_test

import (
	"io"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/internal/observe/runs"
	"github.com/espalier-bt/espalier/bridge/ros"
)

func TestAFolderThatCannotBeWrittenCostsOnlyAWarning(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		r.Start(nil, writeMission(r, `<GoTo/>`), "-p", "record:="+filepath.Join(r.File("file", ""), "box"))
		r.AwaitLog("cannot record")
		b.end(b.next(1), ros.GoalSucceeded)
		assert.NoError(r, r.Exit())
		assert.Regexp(r, `WARN cannot record: .*not a directory; the mission goes on`, r.Logged())
	})
}

func TestEachStartAndEachConfigureAddsARun(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		mission, folder := writeMission(r, `<AlwaysSuccess/>`), filepath.Join(r.Folder, "box")
		r.Start(nil, mission, "-p", "record:="+folder)
		require.NoError(r, r.Exit())
		startActive(r, mission, "-p", "record:="+folder)
		for _, label := range []string{"deactivate", "cleanup", "configure"} {
			require.True(r, r.Transition(label))
		}
		require.NoError(r, r.Interrupt())
		assert.Len(r, runs.List(folder), 3)
	})
}

func TestAnAddressThatIsMalformedIsRefusedBeforeAnythingMoves(t *testing.T) {
	for _, setting := range []string{"metrics:=localhost", "groot2:=70000", "record_limit:=0"} {
		nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
			r.Start(nil, writeMission(r, `<GoTo/>`), "-p", setting)
			assert.ErrorContains(r, r.Exit(), "it must be", setting)
		})
	}
}

func TestMetricsFollowANodeThroughItsMissions(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { assert.NoError(t, taken.Close()) }()
	nodetest.Real(t, func(r *nodetest.Rig) {
		b := newRobot(r)
		safe := r.Advertise("safe", "std_msgs/msg/Bool", ros.QoS{Reliable: true, TransientLocal: true, Depth: 1})
		writeMission(r, `<ReactiveSequence><WaitUntil><IsSafe name="Clear"/></WaitUntil><GoTo/></ReactiveSequence>`)
		mission := r.File("mission.yaml",
			strings.Replace(bindings, "accept_timeout: 1m", "accept_timeout: 1m\n    cancel_timeout: 50ms", 1))
		r.Start(&node.TreeServer{}, mission, "-p", "autostart:=true", "-p", "metrics:=0",
			"-p", "groot2:="+taken.Addr().String())
		r.AwaitLog("the node is active")
		assert.Contains(r, r.Logged(), "running without a port for Groot2")
		url := regexp.MustCompile(`http://127\.0\.0\.1:\d+/metrics`).FindString(r.Logged())
		client := &http.Client{Timeout: time.Minute}
		defer client.CloseIdleConnections()
		var page string
		await := func(lines ...string) {
			r.Helper()
			for _, line := range lines {
				r.Until(line, func() bool {
					if strings.Contains(page, "\n"+line+"\n") {
						return true
					}
					response, err := client.Get(url)
					require.NoError(r, err)
					text, err := io.ReadAll(response.Body)
					require.NoError(r, err)
					require.NoError(r, response.Body.Close())
					page = string(text)
					return false
				})
			}
		}
		await(`espalier_mission_state{state="IDLE"} 1`, `espalier_ticks_total 0`)

		request := executeTree(r).Send(nil)
		await(`espalier_mission_state{state="RUNNING"} 1`, `espalier_condition{condition="Clear",node="2"} -1`)
		safe(fields{"data": true})
		halted := b.next(1)
		b.slow = true
		safe(fields{"data": false})
		await(`espalier_unconfirmed_stops 1`, `espalier_unconfirmed_stops_total 1`,
			`espalier_guard_halts_total{condition="IsSafe"} 1`,
			`espalier_condition{condition="Clear",node="2"} 0`,
			`espalier_condition_changes_total{condition="IsSafe",to="false"} 1`)
		b.await(halted, ros.GoalCanceling)
		b.end(halted, ros.GoalCanceled)
		const action = `endpoint="/r1/navigate_to_pose"`
		await(`espalier_unconfirmed_stops 0`, `espalier_halt_to_stop_seconds_count{`+action+`} 1`,
			`espalier_halt_to_stop_seconds_bucket{`+action+`,le="0.025"} 0`)

		safe(fields{"data": true})
		b.end(b.next(1), ros.GoalAborted)
		request.End()
		for _, label := range []string{"deactivate", "cleanup", "configure", "activate"} {
			require.True(r, r.Transition(label))
		}
		request = executeTree(r).Send(nil)
		safe(fields{"data": true})
		b.end(b.next(1), ros.GoalSucceeded)
		request.End()
		await(`espalier_missions_total{result="SUCCESS"} 1`, `espalier_missions_total{result="FAILURE"} 1`)
		assert.Equal(r, []string{`aborted"} 1`, `halted"} 1`, `succeeded"} 1`},
			regexp.MustCompile(`(?m)(aborted|halted|succeeded|replaced)".*$`).FindAllString(page, -1))
		assert.NotContains(r, page, "espalier_ticks_total 0")
	})
}
