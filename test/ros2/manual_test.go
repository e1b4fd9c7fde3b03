//go:build linux

package ros2

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func theManualsServerPrintsALabel(binary string) func(*world) {
	return func(w *world) {
		page, err := os.ReadFile("../../docs/functions.md")
		require.NoError(w, err)
		files := regexp.MustCompile("(?s)```\\w+\n((?:#|<!--) (label\\S+).*?)```")
		for _, block := range files.FindAllStringSubmatch(string(page), -1) {
			w.write(block[2], block[1])
		}
		w.start("python3", "label_printer.py")
		assert.Zero(w, w.start(binary, "run", "label.yaml", "--freeze-timeout=1m").exit())
		assert.FileExists(w, filepath.Join(w.folder, "label.txt"))
	}
}
