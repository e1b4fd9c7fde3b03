package executive_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// world is the host of test machines. It tells each Leaf what to return, and logs what happens to it.
type world struct {
	result func(c *bt.Context, name string) bt.Status
	events []string
}

func (w *world) take() string {
	events := strings.Join(w.events, " ")
	w.events = nil
	return events
}

// returning makes a world whose leaves run, unless the map says otherwise.
func returning(results map[string]bt.Status) *world {
	return &world{result: func(_ *bt.Context, name string) bt.Status {
		if result, ok := results[name]; ok {
			return result
		}
		return bt.Running
	}}
}

// testRegistry adds Leaf, which logs its name when ticked and !name when halted.
// Its port "breaks" makes it panic, fault or return Idle in its tick, or panic in its halt.
func testRegistry(t testing.TB) *bt.Registry {
	registry := nodes.NewRegistry()
	require.NoError(t, bt.Register(registry, bt.Spec{ID: "Leaf", Kind: bt.Action}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		name := b.Name()
		breaks, _ := b.Attribute("breaks")
		return bt.Behavior[bt.NoState]{
			Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
				w := c.Host().(*world)
				w.events = append(w.events, name)
				switch breaks {
				case "panic":
					panic("boom")
				case "fault":
					return c.Fault(errBroken)
				case "idle":
					return bt.Idle
				}
				return w.result(c, name)
			},
			Halt: func(c *bt.Context, _ *bt.NoState) {
				w := c.Host().(*world)
				w.events = append(w.events, "!"+name)
				if breaks == "halt" {
					panic(errBroken)
				}
			},
		}
	}))
	return registry
}

var errBroken = errors.New("broken")

// document wraps the main tree's body, and whatever else goes in <root>.
func document(body string, rest ...string) string {
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + body + `</BehaviorTree>` + strings.Join(rest, "") + `</root>`
}

func tree(id, body string) string { return `<BehaviorTree ID="` + id + `">` + body + `</BehaviorTree>` }

// files is a folder in memory.
type files map[string]string

func (f files) load(path string) (*bt.Document, error) {
	return bt.Load(path, bt.LoadOptions{ReadFile: func(path string) ([]byte, error) {
		if text, ok := f[path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}})
}

func tryCompile(text string, registry *bt.Registry, options bt.CompileOptions) (*bt.Program, error) {
	doc, err := files{"t.xml": text}.load("t.xml")
	if err != nil {
		return nil, err
	}
	return bt.Compile(doc, registry, options)
}

func compile(t testing.TB, text string) *bt.Program {
	t.Helper()
	program, err := tryCompile(text, testRegistry(t), bt.CompileOptions{})
	require.NoError(t, err, text)
	return program
}

func tick(t testing.TB, m *bt.Machine, now time.Duration) bt.Status {
	t.Helper()
	status, err := m.Tick(now)
	require.NoError(t, err)
	return status
}
