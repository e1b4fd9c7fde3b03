package groot

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	// patience drops a client that does not finish its greeting, or does not read a reply.
	patience = 10 * time.Second
	// longestRequest is in bytes.
	longestRequest = 1 << 20
	// acceptPause follows a failed accept, as when the process is out of descriptors.
	acceptPause = 100 * time.Millisecond
)

// Publisher answers Groot2 as BehaviorTree.CPP's Groot2Publisher does, but only lets it watch.
type Publisher struct {
	shown          atomic.Pointer[shown]
	watchers       atomic.Int32
	recordingSince atomic.Pointer[time.Time]
	transitions    chan transition

	listener net.Listener
	stop     func()
	serving  sync.WaitGroup
}

// Serve answers until Close, which also closes the listener. Each client has a goroutine
// of its own: in the library's reply socket, one that stalls would hold up all the others.
func Serve(listener net.Listener) *Publisher {
	ctx, stop := context.WithCancel(context.Background())
	p := &Publisher{listener: listener, stop: stop, transitions: make(chan transition, keptTransitions)}
	p.serving.Go(func() {
		for {
			client, err := listener.Accept()
			if err == nil {
				p.serving.Go(func() { p.serve(ctx, client) })
				continue
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(acceptPause):
			}
		}
	})
	return p
}

// Close drops the clients.
func (p *Publisher) Close() error {
	p.stop()
	err := p.listener.Close()
	p.serving.Wait()
	return err
}

// serve ends at any error, which is only that client's loss.
func (p *Publisher) serve(ctx context.Context, client net.Conn) {
	hangUp := func() { _ = client.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	// The library panics on some malformed greetings, and that must not end a mission.
	defer func() { _ = recover() }()

	_ = client.SetDeadline(time.Now().Add(patience))
	bounded := &boundedConn{Conn: client, reader: bufio.NewReader(client), left: greetingSize}
	conn, err := zmq4.Open(bounded, null.Security(), zmq4.Rep, nil, true, func(*zmq4.Conn) {})
	if err != nil {
		return
	}
	p.watchers.Add(1)
	defer p.watchers.Add(-1)
	for err == nil {
		_ = client.SetDeadline(time.Time{})
		var request zmq4.Msg
		request, err = conn.RecvMsg()
		if err != nil || request.Type == zmq4.CmdMsg {
			continue
		}
		// A reply starts with the request's envelope, which ends in an empty frame.
		body := 1 + slices.IndexFunc(request.Frames, func(frame []byte) bool { return len(frame) == 0 })
		_ = client.SetDeadline(time.Now().Add(patience))
		err = conn.SendMsg(zmq4.NewMsgFrom(slices.Concat(request.Frames[:body], p.answer(request.Frames[body:]))...))
	}
}

// After a greeting, ZeroMQ sends frames: a byte of flags, a size of one or eight bytes, and the content.
const (
	greetingSize = 64
	moreFlag     = 1
	longFlag     = 2
)

// boundedConn refuses a message that is too long. The library would allocate any size that a frame claims.
type boundedConn struct {
	net.Conn
	reader *bufio.Reader
	// left counts the bytes before the next frame, and message those of the frames that belong with it.
	left, message int
}

func (c *boundedConn) Read(into []byte) (int, error) {
	if c.left == 0 {
		if err := c.nextFrame(); err != nil {
			return 0, err
		}
	}
	n, err := c.reader.Read(into[:min(len(into), c.left)])
	c.left -= n
	return n, err
}

func (c *boundedConn) nextFrame() error {
	head, err := c.reader.Peek(2)
	if err != nil {
		return err
	}
	size := uint64(head[1])
	if head[0]&longFlag != 0 {
		if head, err = c.reader.Peek(9); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(head[1:])
	}
	c.left = len(head) + int(min(size, longestRequest))
	c.message += c.left
	if c.message > longestRequest {
		return errors.New("the request is too long")
	}
	if head[0]&moreFlag == 0 {
		c.message = 0
	}
	return nil
}
