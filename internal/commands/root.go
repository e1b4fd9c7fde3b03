// Package commands holds the flags, the help and the printing of each command.
package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// Program is a binary that has the commands. Package cli describes its fields.
type Program struct {
	Name, Version string
	Register      func(*executive.Registry) error
}

// Execute runs a command line, and returns its exit code.
func (p Program) Execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	registry := nodes.NewRegistry()
	if p.Register != nil {
		if err := p.Register(registry); err != nil {
			fmt.Fprintln(stderr, err)
			return exitBadInput
		}
	}
	root := p.newRootCommand(registry)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	exit := &exitError{code: exitBadInput, cause: err}
	errors.As(err, &exit)
	if exit.cause != nil {
		fmt.Fprintln(stderr, exit.cause)
	}
	return exit.code
}

func (p Program) newRootCommand(registry *executive.Registry) *cobra.Command {
	build, _ := debug.ReadBuildInfo()
	root := &cobra.Command{
		Use:           p.Name,
		Short:         "Run behavior trees on ROS 2: when the guard fails, the robot stops",
		Version:       describeVersion(p.Version, build),
		SilenceErrors: true,
		SilenceUsage:  true,

		PersistentPreRun: warnOfGuessedDistro,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	load := bridge.LoadOptions{Nodes: registry}
	root.AddCommand(
		// One command per line, in alphabetical order.
		newBagCommand(),
		newBenchCommand(load),
		newCheckCommand(load),
		newDemoCommand(),
		newInitCommand(load),
		newModelCommand(load),
		newReplayCommand(load),
		newRunCommand(load),
		newSchemaCommand(),
		newSimCommand(),
		newTestCommand(load),
		newTraceCommand(load),
		newVerifyCommand(load),
		newViewCommand(load),
	)
	for _, cmd := range root.Commands() {
		renameProgram(cmd, p.Name)
	}
	return root
}

// programInHelp matches the program's name before a command, and not in espalier:ignore.
var programInHelp = regexp.MustCompile(`\bespalier `)

// renameProgram makes a command's help, which is written for espalier, fit a program of another name.
func renameProgram(cmd *cobra.Command, name string) {
	rename := func(text *string) { *text = programInHelp.ReplaceAllLiteralString(*text, name+" ") }
	rename(&cmd.Long)
	rename(&cmd.Example)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { rename(&flag.Usage) })
}
