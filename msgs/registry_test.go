package msgs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func builtinType(t testing.TB, name string) *Type {
	t.Helper()
	typ, err := Builtin("").Message(name)
	require.NoError(t, err)
	return typ
}

// partsIn returns every message type of an interface.
func partsIn(t testing.TB, r *Registry, name string) []*Type {
	t.Helper()
	_, folder, _ := splitName(name)
	suffixes, wrappers := partsOf(folder)
	for suffix := range wrappers {
		suffixes = append(suffixes, suffix)
	}
	var types []*Type
	for _, suffix := range suffixes {
		typ, err := r.Message(name + suffix)
		require.NoError(t, err)
		types = append(types, typ)
	}
	return types
}

func TestEveryBuiltinResolvesAndSurvivesItsSchema(t *testing.T) {
	for _, distro := range []string{"lyrical", "jazzy", "humble"} {
		r := Builtin(distro)
		require.Greater(t, len(r.names()), 190)
		for _, name := range r.names() {
			for _, typ := range partsIn(t, r, name) {
				// The other distribution's definitions must not show through.
				derived, err := Builtin("humble").WithSchema(typ.Name, typ.Schema())
				require.NoError(t, err)
				again, err := derived.Message(typ.Name)
				require.NoError(t, err)
				require.Equal(t, typ.Hash(), again.Hash(), typ.Name)
				require.Equal(t, typ.Constants, again.Constants)
				require.True(t, typ.Zero().Equal(again.Zero()), typ.Name)
			}
		}
	}
}

func TestDistributionsDiffer(t *testing.T) {
	for distro, size := range map[string]int{"": 16, "jazzy": 16, "iron": 16, "humble": 24} {
		gid, err := Builtin(distro).Message("rmw_dds_common/Gid")
		require.NoError(t, err)
		assert.Len(t, gid.Zero().Bytes("data"), size, distro)
	}
	for distro, want := range map[string]int{"jazzy": 2, "kilted": 3, "Lyrical": 3, "rolling": 3, "unheard": 3} {
		spin, err := Builtin(distro).Action("nav2_msgs/Spin")
		require.NoError(t, err)
		assert.Len(t, spin.Goal.Fields, want, distro)
	}
	action, err := Builtin("humble").Action("nav2_msgs/NavigateToPose")
	require.NoError(t, err)
	assert.Equal(t, "{result: {}}", action.Result.Zero().String())
}

func TestActionHasItsWireTypes(t *testing.T) {
	action, err := Builtin("").Action("example_interfaces/Fibonacci")
	require.NoError(t, err)
	assert.Equal(t, "example_interfaces/action/Fibonacci", action.Name)
	assert.Equal(t, action.Name+"_SendGoal", action.SendGoal.Name)
	assert.Equal(t, action.Name+"_SendGoal_Request", action.SendGoal.Request.Name)
	assert.Same(t, action.Goal, action.SendGoal.Request.Fields[1].Type)
	assert.Same(t, action.Feedback, action.FeedbackMessage.Fields[1].Type)
	assert.Equal(t, "{accepted: false, stamp: {sec: 0, nanosec: 0}}", action.SendGoal.Response.Zero().String())
	assert.Equal(t, "{status: 0, result: {sequence: []}}", action.GetResult.Response.Zero().String())
}

func TestPrecedence(t *testing.T) {
	prefix := t.TempDir()
	require.NoError(t, os.CopyFS(prefix, fstest.MapFS{"share/std_msgs/msg/Bool.msg": {Data: []byte("bool ament")}}))
	files := fstest.MapFS{
		"ours/std_msgs/msg/Bool.msg": {Data: []byte("bool folder")},
		"ours/std_msgs/msg/Int8.msg": {Data: []byte("bool folder")},
	}
	r := NewRegistry(Options{
		AmentPrefixes: []string{filepath.Join(prefix, "absent"), prefix},
		Folders:       []string{"ours"},
		ReadFile:      func(path string) ([]byte, error) { return fs.ReadFile(files, path) },
	})
	derived, err := r.WithSchema("std_msgs/Bool", "bool schema")
	require.NoError(t, err)
	firstField := func(r *Registry, name string) string {
		typ, err := r.Message(name)
		require.NoError(t, err)
		return typ.Fields[0].Name
	}
	assert.Equal(t, "schema", firstField(derived, "std_msgs/Bool"))
	assert.Equal(t, "ament", firstField(r, "std_msgs/Bool"))
	assert.Equal(t, "folder", firstField(r, "std_msgs/Int8"))
	assert.Equal(t, "data", firstField(r, "std_msgs/Int16"))
}

func TestUnknownNamesGetHints(t *testing.T) {
	r := Builtin("")
	for name, want := range map[string]string{
		"std_msgs/msg/Boool":    `unknown type "std_msgs/msg/Boool" (did you mean "std_msgs/msg/Bool"?)`,
		"std_msgs/Twist":        `did you mean "geometry_msgs/msg/Twist"?`,
		"Bool":                  `"Bool" is not a type name (did you mean "std_msgs/msg/Bool"?)`,
		"std_srvs/Trigger":      `did you mean "std_srvs/srv/Trigger"?`,
		"std_srvs/srv/Trigger":  "names a service, not a message",
		"std_srvs/srv/Empty_Up": "unknown type",
		"acme/Gripper":          "put acme/msg/Gripper.msg in an interfaces folder",
		"../../etc/passwd":      "is not a type name",
	} {
		_, err := r.Message(name)
		var fault *Error
		require.ErrorAs(t, err, &fault, name)
		assert.ErrorContains(t, err, want)
	}
	_, err := r.Action("nav2_msgs/action/NavigateToPos")
	assert.EqualError(t, err, `unknown type "nav2_msgs/action/NavigateToPos" (did you mean "nav2_msgs/action/NavigateToPose"?)`)
}

func TestRegistryIsSafeForConcurrentUse(t *testing.T) {
	r := Builtin("")
	hashes := make([]string, 8)
	var group sync.WaitGroup
	for i := range hashes {
		group.Go(func() {
			if typ, err := r.Message("nav_msgs/Odometry"); assert.NoError(t, err) {
				hashes[i] = typ.Hash()
			}
		})
	}
	group.Wait()
	assert.Equal(t, strings.Repeat(builtinType(t, "nav_msgs/Odometry").Hash(), 8), strings.Join(hashes, ""))
}

func TestKnownHashes(t *testing.T) {
	for name, want := range map[string]string{
		"std_msgs/String":     "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18",
		"rosgraph_msgs/Clock": "692f7a66e93a3c83e71765d033b60349ba68023a8c689a79e48078bcb5c58564",
		"geometry_msgs/Twist": "9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a",
		"nav2_msgs/Costmap":   "d51bf7aecafdbb3f8f98215de648abe6d53f8db69156d6e143125d2ad2bf0027",
	} {
		assert.Equal(t, "RIHS01_"+want, builtinType(t, name).Hash(), name)
	}
}
