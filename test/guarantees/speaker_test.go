//go:build cgo && linux

package guarantees_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// speakerVariable makes the test binary a speaker. It holds the domain and the node's name.
const speakerVariable = "GUARANTEES_SPEAKER"

// speaker is a process that latches a Bool on /guard.
type speaker struct {
	t       testing.TB
	words   io.WriteCloser
	answers *bufio.Scanner
}

func startSpeaker(w *harness.World, name string) *speaker {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), fmt.Sprint(speakerVariable, "=", w.Domain, " ", name))
	cmd.Stderr = os.Stderr
	words, err := cmd.StdinPipe()
	require.NoError(w.T, err)
	answers, err := cmd.StdoutPipe()
	require.NoError(w.T, err)
	require.NoError(w.T, cmd.Start())
	s := &speaker{t: w.T, words: words, answers: bufio.NewScanner(answers)}
	w.T.Cleanup(func() {
		s.leave()
		require.NoError(w.T, cmd.Wait())
	})
	require.True(w.T, s.answers.Scan(), "the speaker has advertised")
	return s
}

func (s *speaker) say(word bool) {
	_, err := fmt.Fprintln(s.words, word)
	require.NoError(s.t, err)
	require.True(s.t, s.answers.Scan())
}

func (s *speaker) leave() { _ = s.words.Close() } // It may have left before.

// speak publishes each line of its input, and answers with a line. It leaves at the input's end.
func speak(domain int, name string) {
	node := must(ros.Open(ros.Config{Config: transport.Config{Name: name, Distro: "jazzy", Domain: domain, Loopback: true}}))
	boolType := must(node.Config().Types.Message("std_msgs/msg/Bool"))
	publisher := must(node.Publisher("guard", boolType, ros.LatchedQoS()))
	fmt.Println()
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			word := must(boolType.New(map[string]any{"data": lines.Text() == "true"}))
			node.Post(func() {
				must(0, publisher.Publish(word))
				fmt.Println()
			})
		}
	}()
	must(0, node.Run(ctx))
	must(0, node.Close())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
