// Command espalier runs behavior trees on ROS 2.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "espalier",
		Short:         "Run behavior trees on ROS 2: when the guard fails, the robot stops",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	root.AddCommand(
		// One command per line, in alphabetical order.
		newBagCommand(),
		newBenchCommand(),
		newCheckCommand(),
		newDemoCommand(),
		newInitCommand(),
		newModelCommand(),
		newReplayCommand(),
		newRunCommand(),
		newSchemaCommand(),
		newSimCommand(),
		newTestCommand(),
		newTraceCommand(),
		newVerifyCommand(),
		newViewCommand(),
	)
	return root
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRootCommand()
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
