//go:build linux

package ros2

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
)

const (
	patience = 3 * time.Minute
	poll     = 50 * time.Millisecond

	cycloneLoopback = `<CycloneDDS><Domain><General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>` +
		`<AllowMulticast>false</AllowMulticast></General><Discovery><ParticipantIndex>auto</ParticipantIndex>` +
		`<MaxAutoParticipantIndex>64</MaxAutoParticipantIndex><Peers><Peer address="127.0.0.1"/></Peers></Discovery></Domain></CycloneDDS>`
)

// world is a loopback domain, and a folder that all of its processes work in.
type world struct {
	*testing.T
	folder string
	env    []string
	// router is set on Zenoh.
	router *process
}

func newWorld(t *testing.T, env []string, rmw string) *world {
	domain, release, err := ros.ReserveDomain()
	require.NoError(t, err)
	t.Cleanup(release)
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	w := &world{T: t, folder: folder}
	profile := w.testdata("fastdds-loopback.xml")
	env = slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		return strings.HasPrefix(v, "ROS_LOCALHOST_ONLY=") || strings.HasPrefix(v, "ZENOH_")
	})
	w.env = append(env, fmt.Sprint("ROS_DOMAIN_ID=", domain), "ROS_HOME="+folder, "ROS_LOG_DIR="+folder, "PYTHONUNBUFFERED=1",
		"CYCLONEDDS_URI="+cycloneLoopback, "FASTRTPS_DEFAULT_PROFILES_FILE="+profile, "FASTDDS_DEFAULT_PROFILES_FILE="+profile,
		"ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT", "ROS_STATIC_PEERS=", "ROS_DISCOVERY_SERVER=",
		"RMW_IMPLEMENTATION="+rmw)
	if os.Getenv("ROS_DISTRO") >= "kilted" {
		w.env = append(w.env, "FASTRTPS_DEFAULT_PROFILES_FILE=") // The old name draws a warning.
	}
	t.Cleanup(func() {
		defer func() {
			for _, pid := range w.processes() {
				_ = syscall.Kill(pid, syscall.SIGKILL) // It may have just gone.
			}
		}()
		// That includes a guardian, and a ros2 daemon.
		w.until("every process to have gone", func() bool { return t.Failed() || len(w.processes()) == 0 })
	})
	if rmw == "rmw_zenoh_cpp" {
		w.startZenohRouter(7400 + 250*domain)
	}
	return w
}

// startZenohRouter gives the world a router of its own.
func (w *world) startZenohRouter(port int) {
	endpoint := func(offset int) string { return fmt.Sprintf(`"tcp/127.0.0.1:%d"`, port+offset) }
	program := findInstalled("lib/rmw_zenoh_cpp/rmw_zenohd")
	w.router = w.start("ZENOH_CONFIG_OVERRIDE=listen/endpoints=["+endpoint(0)+"]", program)
	w.Cleanup(func() { w.router.ctrlC() })
	w.router.await("Started Zenoh router")
	w.env = append(w.env, "ZENOH_CONFIG_OVERRIDE=connect/endpoints=["+endpoint(0)+"]")
}

// followHint makes later commands find a demo's nodes as its launch says. On DDS, the world is on loopback already.
func (p *process) followHint() {
	p.await("For ros2 commands to find it")
	if p.router != nil {
		hint := regexp.MustCompile(`export (\S+) (ZENOH_CONFIG_OVERRIDE=)'(.*)';`).FindStringSubmatch(p.output())
		require.NotNil(p, hint)
		// Zenoh warns of a port that nobody has taken yet, in the output that the tests read.
		p.env = append(p.env, hint[1], hint[2]+hint[3], "RUST_LOG=error")
	}
}

func (w *world) testdata(name string) string { return absolute(w.T, filepath.Join("testdata", name)) }

func (w *world) write(name, text string) string {
	path := filepath.Join(w.folder, name)
	require.NoError(w, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// processes finds this world's, but for the router, by their working folder, since some leave their process group.
func (w *world) processes() (pids []int) {
	links, err := filepath.Glob("/proc/[0-9]*/cwd")
	require.NoError(w, err)
	for _, link := range links {
		if folder, err := os.Readlink(link); err == nil && folder == w.folder {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			if w.router == nil || pid != w.router.cmd.Process.Pid {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func (w *world) until(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(poll) {
		require.True(w, time.Now().Before(deadline), "timed out waiting for %s", what)
	}
}

// process is a command in a process group of its own, as a shell would start it.
type process struct {
	*world
	cmd    *exec.Cmd
	input  io.WriteCloser
	log    string
	exited chan struct{}
}

func (w *world) start(command ...string) *process {
	w.Helper()
	log, err := os.CreateTemp(w.folder, "output-")
	require.NoError(w, err)
	p := &process{world: w, cmd: exec.Command("env", command...), log: log.Name(), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = w.folder, w.env, log, log
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.input, err = p.cmd.StdinPipe()
	require.NoError(w, err)
	require.NoError(w, p.cmd.Start())
	require.NoError(w, log.Close())
	go func() {
		_ = p.cmd.Wait() // The exit code tells all.
		close(p.exited)
	}()
	w.Cleanup(func() {
		if w.Failed() {
			w.Logf("%s:\n%s", strings.Join(command, " "), p.output())
		} else if !p.hasExited() {
			_ = p.input.Close() // The test may have closed it.
			p.ctrlC()
		}
	})
	return p
}

// launch does not take a busy test machine for a frozen node.
func (w *world) launch(file string, arguments ...string) *process {
	return w.start(append([]string{"ros2", "launch", "espalier", file + ".launch.py", "freeze_timeout:=1m"}, arguments...)...)
}

func (p *process) output() string {
	text, err := os.ReadFile(p.log)
	require.NoError(p, err)
	return string(text)
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) await(text string) {
	p.Helper()
	p.until(text, func() bool { return p.hasExited() || strings.Contains(p.output(), text) })
	require.Contains(p, p.output(), text)
}

func (p *process) exit() int {
	p.Helper()
	p.until("the command to exit", p.hasExited)
	return p.cmd.ProcessState.ExitCode()
}

// ctrlC signals the whole group, as a terminal does.
func (p *process) ctrlC() int {
	p.Helper()
	require.NoError(p, syscall.Kill(-p.cmd.Process.Pid, syscall.SIGINT))
	return p.exit()
}

// ros2 runs the ros2 command with no daemon. Without one it looks at the graph only briefly, so it may have to look again.
func (w *world) ros2(command ...string) (output string) {
	w.Helper()
	seconds := "1"
	if slices.Contains(w.env, "RMW_IMPLEMENTATION=rmw_fastrtps_cpp") {
		seconds = "4" // It may have to wait for the node's next announcement.
	}
	w.until("ros2 to find the node", func() bool {
		p := w.start(append(append([]string{"ros2"}, command...), "--no-daemon", "--spin-time", seconds)...)
		p.exit()
		output = p.output()
		// "param list" looks twice, and prints nothing if only its first look finds the node.
		return output != "" && !strings.Contains(output, "Node not found") && !strings.Contains(output, "Unable to find node")
	})
	return output
}
