package bagtest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// RosbagsReport is what the Python library rosbags finds in a bag.
type RosbagsReport struct {
	MessageCount int64                   `json:"message_count"`
	Topics       map[string]RosbagsTopic `json:"topics"`
	// CPUSeconds covers opening, reading and decoding, but not Python's start.
	CPUSeconds float64 `json:"cpu_seconds"`
}

// RosbagsTopic is one topic of a report.
type RosbagsTopic struct {
	Type         string `json:"type"`
	MessageCount int64  `json:"message_count"`
	Latched      bool   `json:"latched"`
	// Messages are decoded fields, and Times their bag times. With --count-only
	// both are empty.
	Messages []json.RawMessage `json:"messages"`
	Times    []int64           `json:"times"`
}

// NeedRosbags skips the test unless ESPALIER_ROSBAGS_PYTHON names a Python
// interpreter, which must have rosbags.
func NeedRosbags(t testing.TB) (python string) {
	t.Helper()
	python = os.Getenv("ESPALIER_ROSBAGS_PYTHON")
	if python == "" {
		t.Skip("set ESPALIER_ROSBAGS_PYTHON to a Python that has rosbags")
	}
	return python
}

// Rosbags decodes every message of a bag with test/rosbags/read_bag.py, which
// shares no code with this project. flags go to that script.
func Rosbags(t testing.TB, path string, flags ...string) RosbagsReport {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	script := filepath.Join(filepath.Dir(source), "../../../../../test/rosbags/read_bag.py")
	cmd := exec.CommandContext(t.Context(), NeedRosbags(t), append([]string{script, path}, flags...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	var report RosbagsReport
	require.NoError(t, json.Unmarshal(out, &report))
	return report
}
