// Package harness runs Espalier as its users do: as a process, on real DDS.
// Each test gets a loopback domain and a ROS_HOME of its own.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const binaryVariable = "ESPALIER_TEST_BINARY"

// Main is a package's TestMain. It builds the espalier command, unless ESPALIER_TEST_BINARY names one.
// The cleanups follow the last test.
func Main(m *testing.M, cleanups ...func()) {
	code, err := buildAndRun(m)
	for _, cleanup := range cleanups {
		cleanup()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (int, error) {
	if os.Getenv(binaryVariable) != "" {
		return m.Run(), nil
	}
	folder, err := os.MkdirTemp("", "espalier-test-")
	if err != nil {
		return 1, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary := filepath.Join(folder, "espalier")
	if output, err := exec.Command("go", "build", "-o", binary,
		"github.com/espalier-bt/espalier/cmd/espalier").CombinedOutput(); err != nil {
		return 1, fmt.Errorf("building espalier: %w\n%s", err, output)
	}
	if err := os.Setenv(binaryVariable, binary); err != nil {
		return 1, err
	}
	return m.Run(), nil
}

// Binary is the path of the espalier command.
func Binary() string {
	dependOnSources()
	return os.Getenv(binaryVariable)
}

// dependOnSources lists every folder of the module. go test does not know what the command is built from, but it
// drops a cached result once a file changes in a folder that the test has listed. It does not watch TestMain.
var dependOnSources = sync.OnceFunc(func() {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return // Without the go command there is no cache.
	}
	_ = filepath.WalkDir(filepath.Dir(string(goMod)), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil // A folder that cannot be read holds no source.
	})
})
