package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/config"
)

func newInitCommand(load bridge.LoadOptions) *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a working mission, tree, scenario and launch file",
		Long: `Write a small mission to start from, into FOLDER or the current folder.

It has a guarded tree, a scenario test, a launch file, and the JSON Schemas that
let an editor complete the YAML files. If any of those files exists, nothing is
written.

With --from, the mission is for a tree of yours, which stays where it is. It has
a binding to fill in, with its ports, for each node that is not known.`,
		Example: `  espalier init my_mission
  espalier init --from behavior_trees/deliver.xml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := cmp.Or(cmp.Or(args...), ".")
			files, err := starterFiles()
			steps := []string{"check --strict .", "test .", "verify mission.yaml", "run mission.yaml"}
			next := "Next, in that folder:"
			if err == nil && cmd.Flags().Changed("from") {
				delete(files, "tree.xml")
				delete(files, "scenario.yaml")
				files["mission.yaml"], err = draftMission(from, folder, load)
				steps = []string{"check mission.yaml", "run mission.yaml"}
				next = "Fill in each TODO of mission.yaml. Then, in that folder:"
			}
			if err != nil {
				return err
			}
			written, err := writeNew(folder, files)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			for _, path := range written {
				fmt.Fprintln(out, "wrote", path)
			}
			fmt.Fprintln(out, "\n"+next)
			for _, step := range steps {
				fmt.Fprintf(out, "  %s %s\n", cmd.Root().Name(), step)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "write the mission for this tree `FILE`")
	distroFlag(cmd.Flags(), &load.Distro)
	return cmd
}

// starterFiles gives the files by their paths in the new folder.
func starterFiles() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	for _, source := range []fs.FS{config.Starter, config.Schemas} {
		err = errors.Join(err, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[strings.TrimPrefix(name, "starter/")], err = fs.ReadFile(source, name)
			}
			return err
		}))
	}
	return files, err
}

func draftMission(tree, folder string, load bridge.LoadOptions) ([]byte, error) {
	fullTree, treeErr := filepath.Abs(tree)
	fullFolder, folderErr := filepath.Abs(folder)
	named, err := filepath.Rel(fullFolder, fullTree)
	if err := errors.Join(treeErr, folderErr, err); err != nil {
		return nil, err
	}
	text, err := bridge.DraftMission(tree, filepath.ToSlash(named), load)
	return []byte(text), err
}

// writeNew writes nothing if any of the files exists.
func writeNew(folder string, files map[string][]byte) (paths []string, err error) {
	names := slices.Sorted(maps.Keys(files))
	var taken []string
	for _, name := range names {
		path := filepath.Join(folder, name)
		if _, err := os.Lstat(path); err == nil {
			taken = append(taken, path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		paths = append(paths, path)
	}
	if len(taken) > 0 {
		return nil, fmt.Errorf("nothing was written, so as not to overwrite %s (name another folder)",
			strings.Join(taken, ", "))
	}
	for i, path := range paths {
		if err := create(path, files[names[i]]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// create also refuses a file that has appeared since it was looked for.
func create(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
