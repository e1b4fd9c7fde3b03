package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/config"
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a working mission, tree, scenario and launch file",
		Long: `Write a small mission to start from, into FOLDER or the current folder.

It has a guarded tree, a scenario test, a launch file, and the JSON Schemas that
let an editor complete the YAML files. If any of those files exists, nothing is
written.`,
		Example: `  espalier init my_mission`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := cmp.Or(cmp.Or(args...), ".")
			written, err := writeStarter(folder)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			for _, path := range written {
				fmt.Fprintln(out, "wrote", path)
			}
			fmt.Fprintln(out, "\nNext, in that folder:")
			for _, next := range []string{"check --strict .", "test .", "verify mission.yaml", "run mission.yaml"} {
				fmt.Fprintf(out, "  %s %s\n", cmd.Root().Name(), next)
			}
			return nil
		},
	}
}

func writeStarter(folder string) (paths []string, err error) {
	starter, err := fs.Sub(config.Starter, "starter")
	if err != nil {
		return nil, err
	}
	sources := []fs.FS{starter, config.Schemas}
	var taken []string
	for _, source := range sources {
		err = errors.Join(err, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			path := filepath.Join(folder, name)
			if _, err := os.Lstat(path); err == nil {
				taken = append(taken, path)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			paths = append(paths, path)
			return nil
		}))
	}
	if len(taken) > 0 {
		return nil, fmt.Errorf("nothing was written, so as not to overwrite %s (name another folder)",
			strings.Join(taken, ", "))
	}
	for _, source := range sources {
		if err == nil {
			// CopyFS also refuses a file that has appeared since.
			err = os.CopyFS(folder, source)
		}
	}
	return paths, err
}
