package commands

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/bench"
)

func newBenchCommand(load bridge.LoadOptions) *cobra.Command {
	var tree string
	var length time.Duration
	cmd := &cobra.Command{
		Use:   "bench TREE.xml",
		Short: "Measure how long a tick of a tree takes",
		Long: `Tick a tree in short batches, and print the CPU time of a tick in the fastest batch.
The last line starts with "N ns/tick".

It knows every node that run does, and takes a mission in place of a tree. Tree time
stands still. Of the leaves that need a robot, or that this program lacks, conditions
and brief actions succeed, and other actions keep running.`,
		Example: "  espalier bench test/bench/testdata/balanced_1000.xml",
		Args:    oneArgument("name one tree's XML file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			machine, took, err := bench.Load(args[0], tree, load)
			if err != nil {
				return err
			}
			if warnings := machine.Program().Warnings(); len(warnings) > 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), warnings)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %d nodes, loaded in %v\n", args[0], machine.Program().Len(),
				took.Round(time.Microsecond))
			if err := printTickTime(cmd.Context(), cmd.OutOrStdout(), machine, length); err != nil {
				return failed(err)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&tree, "tree", "", "the `ID` of the tree to run, in place of the main one")
	cmd.Flags().DurationVar(&length, "time", 500*time.Millisecond, "CPU time to spend ticking")
	distroFlag(cmd.Flags(), &load.Distro)
	return cmd
}

func printTickTime(ctx context.Context, out io.Writer, machine *executive.Machine, length time.Duration) error {
	size, err := bench.BatchSize(machine, 2*time.Millisecond)
	if err != nil {
		return err
	}
	var batches []float64
	for len(batches) == 0 || length > 0 && ctx.Err() == nil {
		took, err := bench.Ticks(machine, size)
		if err != nil {
			return err
		}
		length -= took
		batches = append(batches, float64(took)/float64(size))
	}
	result, visits, err := bench.Visits(machine)
	if err != nil {
		return err
	}
	slices.Sort(batches)
	fmt.Fprintf(out, "the last tick visited %d nodes and returned %v\n", visits, result)
	fmt.Fprintf(out, "%.1f ns/tick (best of %d batches of %d ticks; median %.1f)\n", batches[0], len(batches), size,
		batches[len(batches)/2])
	return nil
}
