package groot_test

import (
	"cmp"
	"encoding/hex"
	"encoding/xml"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/groot"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

// rig is a publisher, a core that the test ticks, and a client.
type rig struct {
	*testing.T
	address string
	client  zmq4.Socket
	core    *core.Core
	tap     core.Tap
	now     core.Clock
}

func newRig(t *testing.T) *rig {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	publisher := groot.Serve(listener)
	r := &rig{T: t, address: listener.Addr().String(), client: zmq4.NewReq(t.Context()), tap: publisher.Tap()}
	t.Cleanup(func() {
		assert.NoError(t, publisher.Close())
		_ = r.client.Close() // The publisher has hung up.
	})
	require.NoError(t, r.client.Dial("tcp://"+r.address))
	r.core = core.New(core.Setup{ManualTicks: true, TickPeriod: time.Second}, r.now)
	r.tap.Started(r.core.View())
	return r
}

func (r *rig) apply(event core.Event) {
	require.NoError(r, r.core.Apply(r.now, event))
	r.tap.Applied(r.now, event)
}

func (r *rig) start(treeFile string) {
	treeFile, err := filepath.Abs(treeFile)
	require.NoError(r, err)
	mission := filepath.Join(r.TempDir(), "mission.yaml")
	require.NoError(r, os.WriteFile(mission, []byte("{version: 1, tree: '"+treeFile+"'}"), 0o600))
	loaded, err := plan.Load(mission, plan.Options{})
	require.NoError(r, err)
	tree, err := loaded.Tree("")
	require.NoError(r, err)
	r.apply(core.Start{Tree: tree.Tree})
}

func (r *rig) tick() {
	r.now.Steady += time.Second
	r.tap.Stepped(r.now, r.core.Tick(r.now))
}

// ask takes a letter, and after a space any second frame. It gives the tree's ID, or "error", and the other frames.
func (r *rig) ask(request string) (id string, body [][]byte) {
	frames := [][]byte{{2, request[0], 1, 2, 3, 4}}
	if len(request) > 1 {
		frames = append(frames, []byte(request[2:]))
	}
	require.NoError(r, r.client.Send(zmq4.NewMsgFrom(frames...)))
	reply, err := r.client.Recv()
	require.NoError(r, err)
	id, isReply := strings.CutPrefix(string(reply.Frames[0]), string(frames[0]))
	require.True(r, isReply && len(id) == 16 || id == "error", "the header is %q", reply.Frames[0])
	return id, reply.Frames[1:]
}

type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []*element `xml:",any"`
}

// parse sorts the attributes, whose order means nothing.
func parse(t *testing.T, text []byte) *element {
	var root element
	require.NoError(t, xml.Unmarshal(text, &root))
	for open := []*element{&root}; len(open) > 0; open = append(open[1:], open[0].Children...) {
		slices.SortFunc(open[0].Attributes, func(a, b xml.Attr) int { return cmp.Compare(a.Name.Local, b.Name.Local) })
	}
	return &root
}

func withoutModels(root *element) *element {
	root.Children = slices.DeleteFunc(root.Children, func(e *element) bool {
		return e.XMLName.Local == "TreeNodesModel"
	})
	return root
}

// withoutTimes blanks what differs from run to run: when a recording began, and when each transition came.
func withoutTimes(request, reply string) string {
	digits := []byte(reply)
	for i := range digits {
		if request == "r start" || request == "t" && i%18 < 12 {
			digits[i] = '_'
		}
	}
	return string(digits)
}

// compare goes through the requests that were put to BehaviorTree.CPP's publisher for a tree.
func compare(t *testing.T, base string) {
	r := newRig(t)
	r.start(base + ".xml")
	theirs, err := os.ReadFile(base + ".tree.xml")
	require.NoError(t, err)
	_, ours := r.ask("T")
	assert.Equal(t, withoutModels(parse(t, theirs)), withoutModels(parse(t, ours[0])))

	script, err := os.ReadFile(base + ".replies.txt")
	require.NoError(t, err)
	for number, line := range strings.Split(string(script), "\n") {
		switch request, expected, asks := strings.Cut(line, " ->"); {
		case line == "tick":
			r.tick()
		case line == "halt":
			r.apply(core.Stop{})
		case asks:
			id, body := r.ask(request)
			got := hex.EncodeToString(slices.Concat(body...))
			if id == "error" {
				got = "error " + got
			}
			assert.Equal(t, withoutTimes(request, strings.TrimSpace(expected)), withoutTimes(request, got),
				"line %d: %s", number+1, request)
		}
	}
}

func TestRepliesAreThoseOfBehaviorTreeCPP(t *testing.T) { compare(t, "testdata/errand") }

func TestTheTreeHasAModelOfEachKindOfNodeAndAnIDOfItsOwn(t *testing.T) {
	r := newRig(t)
	id, body := r.ask("T")
	assert.Equal(t, "error: no tree has started yet", id+": "+string(body[0]))

	r.start("testdata/errand.xml")
	first, _ := r.ask("S")
	r.apply(core.Stop{})
	other := filepath.Join(t.TempDir(), "other.xml")
	require.NoError(t, os.WriteFile(other, []byte(`<root><BehaviorTree ID="B">
		<Sleep msec="5"/></BehaviorTree></root>`), 0o600))
	r.start(other)
	second, body := r.ask("T")
	assert.NotEqual(t, first, second)
	assert.Regexp(t, `<Action ID="Sleep">\s*<input_port name="msec" type="unsigned int"`, string(body[0]))

	r.apply(core.Stop{})
	r.start("testdata/errand.xml")
	again, _ := r.ask("S")
	assert.Equal(t, first, again)
}

func TestNothingIsShownRunningAfterAFault(t *testing.T) {
	r, tree := newRig(t), filepath.Join(t.TempDir(), "fault.xml")
	require.NoError(t, os.WriteFile(tree, []byte(`<root><BehaviorTree ID="B">
		<Sequence><Script code="zero := 0"/><Script code="n := never_set + zero"/>
		<Script code="never_set := 1"/></Sequence></BehaviorTree></root>`), 0o600))
	r.start(tree)
	r.tick()
	require.Equal(t, core.Faulted, r.core.View().Phase())
	_, body := r.ask("S")
	assert.EqualValues(t, 11, body[0][2], "the root is IDLE after RUNNING")
}

func TestBreakpointsAreRefusedAndChangeNothing(t *testing.T) {
	r := newRig(t)
	r.start("testdata/errand.xml")
	hook := `{"enabled":true,"uid":1,"mode":1,"once":false,"desired_status":"FAILURE","position":0}`
	for _, letter := range []string{"I", "U", "R"} {
		id, body := r.ask(letter + " " + hook)
		assert.Equal(t, "error", id)
		assert.Contains(t, string(body[0]), "breakpoints are refused")
	}
	r.tick()
	assert.Equal(t, core.Running, r.core.View().Phase())
}

func TestOnlyTheLatestTransitionsWaitForAClientThatDoesNotAsk(t *testing.T) {
	r, tree := newRig(t), filepath.Join(t.TempDir(), "loop.xml")
	require.NoError(t, os.WriteFile(tree, []byte(`<root><BehaviorTree ID="B">
		<KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure></BehaviorTree></root>`), 0o600))
	r.start(tree)
	r.ask("r start")
	for range 600 {
		r.tick()
	}
	r.apply(core.Stop{})
	_, body := r.ask("t")
	require.Len(t, body[0], 9*1000)
	assert.Equal(t, []byte{1, 0, 0}, body[0][9*1000-3:], "the last is the root going back to IDLE")
}

func TestAClientThatMisbehavesLosesOnlyItsOwnConnection(t *testing.T) {
	r := newRig(t)
	r.start("testdata/errand.xml")
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", r.address)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	dial() // This one never says anything.
	greeting := string(append([]byte("\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL"), make([]byte, 48)...))
	ready := "\x04\x19\x05READY\x0bSocket-Type\x00\x00\x00\x03REQ"
	for name, sent := range map[string]string{
		"a browser":               "GET / HTTP/1.1\r\n" + strings.Repeat("Accept: */*\r\n", 9),
		"a property that is cut":  greeting + "\x04\x08\x05READY\x0bS",
		"a frame of a terabyte":   greeting + ready + "\x02\x00\x00\x01\x00\x00\x00\x00\x00",
		"frames that have no end": greeting + ready + strings.Repeat("\x01\xff"+strings.Repeat("x", 255), 5000),
	} {
		conn := dial()
		require.NoError(t, conn.SetDeadline(time.Now().Add(2*time.Minute)))
		_, _ = conn.Write([]byte(sent)) // The publisher may hang up before the end.
		_, err := io.Copy(io.Discard, conn)
		assert.NotErrorIs(t, err, os.ErrDeadlineExceeded, name)
		id, _ := r.ask("S")
		assert.NotEqual(t, "error", id, name)
	}
}
