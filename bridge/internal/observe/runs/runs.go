// Package runs keeps a folder of recordings. A folder that has had one run is that run's bag. Once
// it has had more, it holds a bag for each: run-0001, run-0002 and so on.
package runs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// Mark is the key, in a bag's custom data, that only recordings have. No other bag is ever changed.
const Mark = "espalier_recording"

const prefix = "run-"

func runFolder(folder string, number int) string {
	return filepath.Join(folder, fmt.Sprintf("%s%04d", prefix, number))
}

// numbers lists those that are taken in a folder, by anything at all, in order.
func numbers(folder string) (taken []int) {
	entries, _ := os.ReadDir(folder) // What cannot be listed has no runs, and whoever opens it says why.
	for _, entry := range entries {
		number, err := strconv.ParseUint(strings.TrimPrefix(entry.Name(), prefix), 10, 30)
		if err == nil && entry.Name() == filepath.Base(runFolder(folder, int(number))) {
			taken = append(taken, int(number))
		}
	}
	slices.Sort(taken)
	return taken
}

// open gives nil for what is not a recording's own folder, such as another program's bag or a link.
func open(folder string) *bag.Written {
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return nil
	}
	run, err := bag.OpenWritten(folder, Mark)
	if err != nil {
		return nil
	}
	return run
}

// List gives the runs that a folder holds, the oldest first. It is empty for any other path.
func List(folder string) (list []*bag.Written) {
	if only, err := bag.OpenWritten(folder, Mark); err == nil {
		list = append(list, only)
	}
	for _, number := range numbers(folder) {
		list = append(list, open(runFolder(folder, number)))
	}
	return slices.DeleteFunc(list, func(run *bag.Written) bool { return run == nil || run.Empty() })
}

// Latest gives the last run of a folder of runs, and any other path as it is.
func Latest(path string) string {
	for _, number := range slices.Backward(numbers(path)) {
		if run := open(runFolder(path, number)); run != nil && !run.Empty() {
			return run.Folder
		}
	}
	return path
}
