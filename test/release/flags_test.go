//go:build cgo && linux

package release_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z]+) `)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)( \S)?`)
)

// commandsAndFlags lists what the help shows, as in "replay", "replay -r VALUE" and "replay --clock".
func commandsAndFlags(t *testing.T) (list []string) {
	section := func(command, heading string) string {
		help, err := exec.Command(harness.Binary(), append(strings.Fields(command), "--help")...).Output()
		require.NoError(t, err)
		_, rest, _ := strings.Cut(string(help), "\n"+heading+":\n")
		text, _, _ := strings.Cut(rest, "\n\n")
		return text
	}
	commands := []string{""}
	for _, match := range commandLine.FindAllStringSubmatch(section("", "Available Commands"), -1) {
		commands = append(commands, match[1])
		list = append(list, match[1])
	}
	for _, command := range commands {
		for _, match := range flagLine.FindAllStringSubmatch(section(command, "Flags"), -1) {
			for _, flag := range strings.Fields(match[1] + " " + match[2]) {
				if match[3] != "" {
					flag += " VALUE"
				}
				list = append(list, strings.TrimSpace(command+" "+flag))
			}
		}
	}
	return list
}

func TestEveryCommandAndFlagStillExists(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		today := commandsAndFlags(t)
		for _, released := range lines(t, release+"/flags.txt") {
			assert.Contains(t, today, released)
		}
	})
}
