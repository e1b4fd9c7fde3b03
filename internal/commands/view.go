package commands

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
)

func newViewCommand(load bridge.LoadOptions) *cobra.Command {
	options := bridge.ViewOptions{LoadOptions: load}
	var export string
	cmd := &cobra.Command{
		Use:   "view RECORDING|SCENARIO.yaml",
		Short: "Open a recording or a scenario in the browser",
		Long: `Open a recording or a scenario in the browser, at its last halt or failure,
and step through it tick by tick. A recording comes from --record on run, demo,
replay or test. A scenario, such as a counterexample from verify, is run first.
The runs of a folder that has several are listed, and the latest is taken.

The page is served until Ctrl-C. With --export it is written instead, as one
HTML file that needs no server.`,
		Example: `  espalier view runs/monday
  espalier view runs/monday --export stop.html
  espalier view test/scenarios/door-closes.yaml --mission config/missions/door-hazard.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			options.File = args[0]
			if options.File == "" {
				return errors.New("the path of the recording is empty")
			}
			if export != "" {
				options.Address = ""
				if err := checkExport(export); err != nil {
					return err
				}
			}
			listRuns(cmd.ErrOrStderr(), options.File)
			view, err := bridge.OpenView(cmd.Context(), options)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, view.Close()) }()
			if export != "" {
				var page bytes.Buffer
				if err := view.Export(&page); err != nil {
					return err
				}
				if err := os.WriteFile(export, page.Bytes(), 0o666); err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), "wrote", export)
				return nil
			}
			fmt.Fprintf(cmd.OutOrStdout(), "View: %s (Ctrl-C ends it)\n", view.URL())
			<-cmd.Context().Done()
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Address, "listen", bridge.DefaultViewAddress, "serve on this `[HOST:]PORT`")
	flags.StringVar(&export, "export", "", "write one HTML `FILE`, and exit")
	flags.StringVar(&options.Mission, "mission", "", "run this `MISSION.yaml` in place of the scenario's")
	cmd.MarkFlagsMutuallyExclusive("listen", "export")
	return cmd
}

// checkExport lets an export replace only a page, so never a scenario, a mission or a part of a recording.
func checkExport(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	start, err := io.ReadAll(io.LimitReader(file, 512))
	if err == nil && !strings.HasPrefix(http.DetectContentType(start), "text/html") {
		err = fmt.Errorf("--export would replace %s, which is not an HTML page (give a new name, such as stop.html)", path)
	}
	return errors.Join(err, file.Close())
}

func addViewFlag(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "view", "", "show the run in a browser, on this `[HOST:]PORT`")
	cmd.Flags().Lookup("view").NoOptDefVal = bridge.DefaultViewAddress
}

// withView calls run with a live view in its options, if there is an address for one.
func withView(cmd *cobra.Command, address string, options *bridge.RunOptions, run func() error) (err error) {
	if address == "" {
		return run()
	}
	if options.View, err = bridge.OpenView(cmd.Context(), bridge.ViewOptions{Address: address}); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "View:", options.View.URL())
	return errors.Join(run(), options.View.Close())
}
