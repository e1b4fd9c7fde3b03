//go:build cgo && linux

package guarantees_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// delivery is the shipped lift mission on a computer whose power keeps failing. Its state and journal are on one disk.
type delivery struct {
	*building
	disk      *disk
	chance    *rand.Rand
	resume    string
	resumer   *ros.Client
	executive *harness.Process
	halts     int
}

func newDelivery(t *testing.T, seed uint64) *delivery {
	d := &delivery{disk: newDisk(t), chance: rand.New(rand.NewPCG(seed, 2))}
	d.building, d.resume = newBuilding(harness.NewWorld(t), seed), []string{"paused", "auto"}[seed%2]
	d.Do(func() (err error) {
		trigger := must(d.Node.Config().Types.Service("std_srvs/srv/Trigger"))
		d.resumer, err = d.Node.Client("espalier/resume", trigger, ros.ClientHandler{})
		return err
	})
	return d
}

func (d *delivery) with(do func()) {
	d.Do(func() error {
		do()
		return nil
	})
}

func (d *delivery) sleepUpTo(most time.Duration) {
	time.Sleep(time.Duration(d.chance.Int64N(int64(most))))
}

func (d *delivery) logged(text string) bool {
	return strings.Contains(d.executive.Stderr.String(), text)
}

func (d *delivery) boot(more ...string) {
	args := []string{
		"run", must(filepath.Abs("../../config/missions/lift.yaml")), "--loopback", "--freeze-timeout=1m",
		"--state", filepath.Join(d.disk.folder, "state"),
	}
	args = append(args, more...)
	if d.resume == "auto" {
		args = append(args, "--resume", d.resume)
	}
	d.executive = d.StartWith(func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "ROS_HOME="+d.disk.folder) }, args...)
}

// getGoing does what an operator would.
func (d *delivery) getGoing() {
	d.executive.Stderr.Await("INFO mission ")
	if d.logged("mission started") {
		d.with(func() { d.check(d.count["goals"] == 0 || d.count["kills"] == 0, "the mission started afresh") })
		return
	}
	if d.resume == "auto" {
		return
	}
	d.with(func() { d.still = true })
	// Now and then this is long enough for the guards to be heard, and the servers found.
	d.sleepUpTo([]time.Duration{4 * time.Second, time.Millisecond}[min(d.chance.IntN(8), 1)])
	d.with(func() { d.still = false })
	require.Eventually(d.T, func() bool {
		// The client may still know only of executives that have died.
		d.Do(func() error {
			_, err := d.resumer.Call(must(d.Node.Config().Types.Service("std_srvs/srv/Trigger")).Request.Zero())
			return err
		})
		return d.logged("mission resume")
	}, harness.Patience, 100*time.Millisecond, "waiting for the mission to resume")
}

func (d *delivery) awaitProgress() { harness.Next(d.T, d.happened, "the robot to do something") }

// live lets the executive run until a random moment: in its start, or near some thing that it does.
func (d *delivery) live() {
	d.boot()
	if d.chance.IntN(8) == 0 {
		d.sleepUpTo([]time.Duration{100 * time.Millisecond, 1500 * time.Millisecond}[d.chance.IntN(2)])
		return
	}
	select {
	case <-d.happened:
	default:
	}
	d.getGoing()
	for range 1 + d.chance.IntN(8) {
		d.awaitProgress()
	}
	d.sleepUpTo([]time.Duration{time.Millisecond, 40 * time.Millisecond}[min(d.chance.IntN(4), 1)])
}

// cutPower leaves neither process the time to act on the other's end.
func (d *delivery) cutPower() {
	require.NoError(d.T, d.executive.Signal(sigstop), "the executive has exited")
	d.disk.cut()
	eventually(d.T, "the executive to stop", func() bool { return stat(d.executive.Pid)[0] == "T" })
	for _, entry := range must(os.ReadDir("/proc")) {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && stat(pid)[1] == strconv.Itoa(d.executive.Pid) {
			require.NoError(d.T, must(os.FindProcess(pid)).Kill())
		}
	}
	require.NoError(d.T, d.executive.Kill())
	d.executive.Exit()
	d.disk.powerUp()
	d.checkLog()
	d.with(func() {
		d.interrupted = true
		d.count["kills"]++
	})
}

var leafFailure = regexp.MustCompile(`\w+ failed \(\w+\)|mission ended.*|invariant broken.*`)

func (d *delivery) checkLog() {
	d.halts += strings.Count(d.executive.Stderr.String(), "older than max_age")
	require.LessOrEqual(d.T, d.counts()[unexplained], d.halts, "a goal came again for no reason")
	for _, failure := range leafFailure.FindAllString(d.executive.Stderr.String(), -1) {
		require.Equal(d.T, "OpenLocker failed (in_doubt)", failure)
	}
}

func (d *delivery) counts() (counts map[string]int) {
	d.with(func() { counts = maps.Clone(d.count) })
	return counts
}

// finish lets the job that is under way come to its end, in a run that is recorded and replayed.
func (d *delivery) finish() {
	jobs := func() int { return d.counts()["jobs/done"] + d.counts()["jobs/failed"] }
	before := jobs()
	d.boot("--record", "run")
	d.getGoing()
	for jobs() == before {
		d.awaitProgress()
	}
	d.checkLog()
	require.NoError(d.T, d.executive.Signal(os.Interrupt))
	require.Zero(d.T, d.executive.Exit())
	replay := d.Start("replay", "run")
	require.Zero(d.T, replay.Exit())
	require.Regexp(d.T, "(?s)mission restored after a restart.*tick for tick", replay.Stdout.String())
}

// deliverThroughKills runs some deliveries side by side, each in a domain of its own, and sums up what they did.
func deliverThroughKills(t *testing.T, deliveries, killsEach int) map[string]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	sum := map[string]int{}
	for seed := range uint64(deliveries) {
		// They mostly wait, so they do not count against -parallel.
		all.Go(func() {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				d := newDelivery(t, seed)
				for range killsEach {
					d.live()
					d.cutPower()
					require.False(t, t.Failed())
				}
				d.finish()
				mu.Lock()
				defer mu.Unlock()
				for what, count := range d.counts() {
					sum[what] += count
				}
			})
		})
	}
	all.Wait()
	t.Log(sum)
	return sum
}

func TestADeliveryOutlastsCutsOfPower(t *testing.T) {
	t.Parallel()
	require.Equal(t, 6, deliverThroughKills(t, 2, 3)["kills"])
}
