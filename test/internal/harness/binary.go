// Package harness runs Espalier as its users do: as a process, on real DDS.
// Each test gets a loopback domain and a ROS_HOME of its own.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const binaryVariable = "ESPALIER_TEST_BINARY"

// Main is a package's TestMain. It builds the espalier command, unless ESPALIER_TEST_BINARY names one.
func Main(m *testing.M) {
	if os.Getenv(binaryVariable) != "" {
		os.Exit(m.Run())
	}
	code, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (int, error) {
	folder, err := os.MkdirTemp("", "espalier-test-")
	if err != nil {
		return 1, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary := filepath.Join(folder, "espalier")
	if output, err := exec.Command("go", "build", "-o", binary, "github.com/espalier-bt/espalier/cmd/espalier").CombinedOutput(); err != nil {
		return 1, fmt.Errorf("building espalier: %w\n%s", err, output)
	}
	if err := os.Setenv(binaryVariable, binary); err != nil {
		return 1, err
	}
	return m.Run(), nil
}

// Binary is the path of the espalier command.
func Binary() string { return os.Getenv(binaryVariable) }
