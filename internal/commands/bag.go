package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-bt/espalier/bridge"
)

func newBagCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bag BAG",
		Short: "List the topics of a rosbag",
		Long: `List the topics of a ROS 2 bag, with their types and message counts.

BAG is the folder that "ros2 bag record" made, or one .db3 or .mcap file,
compressed or not. Counts come from the messages, not from metadata.yaml.
A bag that a crash cut short lists what is whole, with a warning.`,
		Example: `  espalier bag rosbag2_2025_01_31-14_02_11
  espalier bag afternoon_0.mcap --json`,
		Args: oneArgument("name one bag: a folder, or a .db3 or .mcap file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			listing, err := listUntilInterrupted(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			for _, warning := range listing.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", escapeControls(warning))
			}
			if !asJSON {
				return printBag(cmd.OutOrStdout(), listing)
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(listing)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the listing as JSON")
	return cmd
}

// listUntilInterrupted returns at a signal. The listing cannot be cancelled, and ends with the process.
func listUntilInterrupted(ctx context.Context, path string) (*bridge.BagListing, error) {
	var listing *bridge.BagListing
	done := make(chan error, 1)
	go func() {
		var err error
		listing, err = bridge.ListBag(path)
		done <- err
	}()
	select {
	case err := <-done:
		return listing, err
	case <-ctx.Done():
		return nil, failed(errors.New("interrupted"))
	}
}

func printBag(out io.Writer, listing *bridge.BagListing) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Storage:\t%s\nFiles:\t%d\nMessages:\t%d\n", listing.Storage, len(listing.Files),
		listing.MessageCount)
	if listing.MessageCount > 0 {
		fmt.Fprintf(table, "Start:\t%s\n", time.Unix(0, listing.First).UTC().Format("2006-01-02 15:04:05.000 UTC"))
		fmt.Fprintf(table, "Duration:\t%.3f s\n", time.Duration(listing.Last-listing.First).Seconds())
	}
	fmt.Fprintln(table, "\nTOPIC\tTYPE\tMESSAGES\tRATE")
	for _, name := range slices.Sorted(maps.Keys(listing.Topics)) {
		topic, rate := listing.Topics[name], "-"
		if span := time.Duration(topic.Last - topic.First); span > 0 {
			rate = fmt.Sprintf("%.1f Hz", float64(topic.MessageCount-1)/span.Seconds())
		}
		if topic.Latched {
			rate = strings.TrimPrefix(rate+", latched", "-, ")
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", escapeControls(name), escapeControls(topic.Type), topic.MessageCount, rate)
	}
	return table.Flush()
}

// escapeControls quotes text from a bag if it could control the terminal.
func escapeControls(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
