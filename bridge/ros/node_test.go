package ros_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
)

func TestNamesResolve(t *testing.T) {
	c := named("brain", ros.Remap{From: "a", To: "b"}, ros.Remap{From: "b", To: "/c"}, ros.Remap{From: "/robot/a", To: "never"})
	c.Namespace = "/robot"
	for name, want := range map[string]string{
		"x": "/robot/x", "/x/y": "/x/y", "~": "/robot/brain", "~/x": "/robot/brain/x", "{node}/x": "/robot/brain/x",
		"{ns}/x": "/robot/x", "a": "/robot/b", "/robot/b": "/c", "a/x": "/robot/a/x", "_x9": "/robot/_x9",
	} {
		assert.Equal(t, want, must(c.Resolve(name)), name)
	}
	assert.Equal(t, "/brain/x", must(named("brain").Resolve("~/x")))
	for name, cause := range map[string]string{
		"": "empty", "/": "empty", "x/": "end in a slash", "x//y": "two slashes", "door open": "' '", "tür": "'ü'",
		"x/9y": "starts with a digit", "~x": "'~'", "{what}": "'{'", strings.Repeat("x", 250): "longer than",
	} {
		_, err := c.Resolve(name)
		assert.ErrorContains(t, err, cause, name)
	}
}

func TestBadConfigIsRefusedBeforeJoining(t *testing.T) {
	c := named("my-node")
	c.Namespace, c.Domain = "robot", -1
	_, err := ros.Open(c)
	require.ErrorContains(t, err, `node name "my-node" has the character '-'`)
	require.ErrorContains(t, err, `namespace "robot" must start with a slash`)
	_, err = ros.NewMemoryGraph().Open(named("node", ros.Remap{From: "a", To: "b/"}))
	require.ErrorContains(t, err, "remap a:=b/")
}

func TestConfigFromEnv(t *testing.T) {
	t.Setenv("ROS_DISTRO", "humble")
	t.Setenv("ROS_DOMAIN_ID", " 42")
	c := must(ros.ConfigFromEnv("node"))
	assert.Equal(t, []any{"node", "humble", 42}, []any{c.Name, c.Distro, c.Domain})
	for _, bad := range []string{"x", "-1", "233"} {
		t.Setenv("ROS_DOMAIN_ID", bad)
		_, err := ros.ConfigFromEnv("node")
		assert.ErrorContains(t, err, "ROS_DOMAIN_ID")
	}
}

func TestReservedDomainsAreDistinctAndNotTheUsers(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("ROS_DOMAIN_ID", "7")
	releases := map[int]func(){}
	for {
		domain, release, err := ros.ReserveDomain()
		if err != nil {
			require.ErrorContains(t, err, "all are in use")
			break
		}
		require.NotContains(t, releases, domain)
		require.True(t, 1 <= domain && domain <= 101 && domain != 7, strconv.Itoa(domain))
		releases[domain] = release
	}
	assert.Greater(t, len(releases), 1)
	for _, release := range releases {
		release()
	}
	_, release, err := ros.ReserveDomain()
	require.NoError(t, err)
	release()
}

func TestTimersAndPostsRunInSpin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, start := inMemory(t).node("node"), time.Now()
		ctx, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		var log []string
		note := func(what string) func() {
			return func() { log = append(log, what+" "+time.Since(start).String()) }
		}
		every := n.Every(100*time.Millisecond, note("tick"))
		n.After(150*time.Millisecond, func() { time.Sleep(270 * time.Millisecond) })
		n.After(10*time.Millisecond, note("stopped")).Stop()
		n.After(550*time.Millisecond, every.Stop)
		time.AfterFunc(700*time.Millisecond, func() { n.Post(note("posted")) })
		require.NoError(t, n.Run(ctx))
		assert.Equal(t, []string{"tick 100ms", "tick 420ms", "tick 500ms", "posted 700ms"}, log)
	})
}

func TestTimerThatRestartsItselfLetsSpinReturn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, runs := inMemory(t).node("node"), 0
		var again func()
		again = func() {
			runs++
			n.After(0, again)
		}
		n.After(0, again)
		require.NoError(t, n.Spin(time.Hour))
		assert.Equal(t, 1, runs)
	})
}
