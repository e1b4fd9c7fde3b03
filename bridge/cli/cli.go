// Package cli is Espalier's command line, for a program with nodes of its own:
//
//	func main() { cli.Main(cli.Options{Register: mynodes.Register}) }
//
// Such a program has every command, flag and exit code of espalier.
package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/commands"
)

// Options describes a program. With the zero value it has only the built-in nodes.
type Options struct {
	// Name is the program's name in its help. The default is the name that it was started by.
	Name string
	// Version is what --version prints. The default is the version of the main module.
	Version string
	// Register adds the program's nodes to a registry that has the built-in ones.
	Register func(*executive.Registry) error
}

// Main runs the command that the process's arguments name, and exits with its code.
// SIGINT, SIGTERM and SIGHUP ask the command to stop.
func Main(options Options) {
	program := commands.Program{
		Name:     cmp.Or(options.Name, filepath.Base(os.Args[0])),
		Version:  options.Version,
		Register: options.Register,
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := program.Execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
