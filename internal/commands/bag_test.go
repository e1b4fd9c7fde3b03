package commands

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sampleBags = "../../../shared/bags"

func listBag(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	if _, err := os.Stat(sampleBags); err != nil {
		t.Skip("the sample bags are absent")
	}
	var out, errs bytes.Buffer
	code = execute(t.Context(), append([]string{"bag"}, args...), &out, &errs)
	return code, out.String(), errs.String()
}

func TestBagJSONMatchesAnIndependentReader(t *testing.T) {
	type listing struct {
		Count  int64 `json:"message_count"`
		Topics map[string]struct {
			Type  string
			Count int64 `json:"message_count"`
			First int64 `json:"first_timestamp_ns"`
		}
	}
	for _, name := range []string{"v1-sqlite-cdr-test", "v4-mcap-split", "v4-sqlite-empty", "v9-sqlite-zstd-file"} {
		code, stdout, stderr := listBag(t, filepath.Join(sampleBags, name), "--json")
		require.Zero(t, code, stderr)
		expected, err := os.ReadFile(filepath.Join(sampleBags, name, "expected.json"))
		require.NoError(t, err)
		var want, got listing
		require.NoError(t, json.Unmarshal(expected, &want))
		require.NoError(t, json.Unmarshal([]byte(stdout), &got))
		assert.Equal(t, want, got, name)
	}
}

func TestBagPrintsATable(t *testing.T) {
	code, stdout, _ := listBag(t, filepath.Join(sampleBags, "v4-sqlite-neato-odom-scan-tf"))
	assert.Zero(t, code)
	assert.Regexp(t, `Duration: +32.383 s`, stdout)
	assert.Regexp(t, `/scan +sensor_msgs/msg/LaserScan +162 +5.0 Hz\n`, stdout)
	assert.Regexp(t, `/robot_description +std_msgs/msg/String +1 +latched\n`, stdout)
}

func TestBagWarnsOfACutAndRefusesWhatIsNoBag(t *testing.T) {
	code, stdout, stderr := listBag(t, "bag.go")
	assert.Equal(t, exitBadInput, code)
	assert.Empty(t, stdout)
	assert.Contains(t, stderr, "bag.go: not a bag")

	whole, err := os.ReadFile(filepath.Join(sampleBags, "v4-sqlite-neato-odom-scan-tf/drive_square_demo2_0.db3"))
	require.NoError(t, err)
	cut := filepath.Join(t.TempDir(), "cut.db3")
	require.NoError(t, os.WriteFile(cut, whole[:len(whole)*9/10], 0o666))
	code, stdout, stderr = listBag(t, cut)
	assert.Zero(t, code)
	assert.Contains(t, stdout, "/scan")
	assert.Contains(t, stderr, "warning: "+cut+": it is cut short")
}

func TestBagTextCannotControlTheTerminal(t *testing.T) {
	assert.Equal(t, `"/a\x1b[2J"`, escapeControls("/a\x1b[2J"))
}
