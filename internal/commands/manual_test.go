package commands

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readPage(t *testing.T, path string) string {
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(page)
}

// codeBlocks gives each fenced block as its whole, its language and its text.
func codeBlocks(page string) [][]string {
	return regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(page, -1)
}

// A walk-through's files start with a comment that names them. Its console blocks must print the
// lines shown, and exit with 0 unless `echo $?` shows otherwise. Its sh blocks need a robot.
func TestTheManualsWalkThroughsWork(t *testing.T) {
	pages := map[string]int{"tutorial.md": 4, "first-mission.md": 3, "functions.md": 4, "bag-to-test.md": 5}
	for name, commands := range pages {
		t.Run(name, func(t *testing.T) {
			page, dir := readPage(t, "../../docs/"+name), t.TempDir()
			// test/tutorial_test.go does the steps that need the simulated robot.
			page, _, _ = strings.Cut(page, "## 5. Run it")
			require.NoError(t, os.CopyFS(filepath.Join(dir, "test/scenarios/bags"), os.DirFS(shippedScenarios+"bags")))
			t.Chdir(dir)
			ran := 0
			for _, block := range codeBlocks(page) {
				switch block[1] {
				case "sh":
				case "console":
					ran += runConsole(t, block[2])
				default:
					require.NoError(t, os.WriteFile(strings.Fields(block[2])[1], []byte(block[2]), 0o600))
				}
			}
			assert.Equal(t, commands, ran)
		})
	}
}

func TestTheManualsGoNodeIsThatOfTheExampleProgram(t *testing.T) {
	_, node, found := strings.Cut(readPage(t, "../../docs/go-nodes.md"), "// lane_center.go\n")
	require.True(t, found)
	node, _, _ = strings.Cut(node, "```")
	assert.Contains(t, readPage(t, "../../examples/custom-node/lane_center.go"), node)
}

func runConsole(t *testing.T, session string) (ran int) {
	code, output := 0, ""
	for _, command := range strings.Split("\n"+session, "\n$ ")[1:] {
		lines := strings.Split(strings.TrimSpace(command), "\n")
		words := strings.Fields(lines[0])
		if words[0] != "echo" {
			assert.Zero(t, code, output)
		}
		switch words[0] {
		case "echo":
			code, output = 0, strconv.Itoa(code)+"\n"
		case "espalier":
			code, output = runOffline(t, words[1:]...)
			ran++
		case "cd":
			t.Chdir(words[1])
		default:
			require.NoError(t, exec.Command(words[0], words[1:]...).Run(), lines[0])
		}
		for _, line := range lines[1:] {
			assert.Contains(t, output, line+"\n", lines[0])
		}
	}
	assert.Zero(t, code, output)
	return ran
}

func TestTheReadmesMissionIsProved(t *testing.T) {
	page := readPage(t, "../../README.md")
	t.Chdir(t.TempDir())
	for _, block := range codeBlocks(page) {
		if name, ok := map[string]string{"xml": "door.xml", "yaml": "door.yaml"}[block[1]]; ok {
			require.NoError(t, os.WriteFile(name, []byte(block[2]), 0o600))
		}
	}
	for _, args := range [][]string{{"check", "--strict", "door.yaml"}, {"verify", "door.yaml"}} {
		code, output := runOffline(t, args...)
		assert.Zero(t, code, output)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	index := readPage(t, "../../docs/README.md")
	for _, page := range pages {
		if name := filepath.Base(page); name != "README.md" {
			assert.Contains(t, index, "("+name+")", "the index lists every page")
		}
	}
	for _, page := range append(pages, "../../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(readPage(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); assert.NoError(t, err, page) && link[2] != "" {
				assert.Contains(t, anchors(readPage(t, target)), link[2], "%s links to %s", page, link[0])
			}
		}
	}
}

func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(plain, " ", "-"))
	}
	return names
}
