// Package rosout copies a zap log to /rosout.
package rosout

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosargs"
	"github.com/espalier-bt/espalier/bridge/ros"
)

const (
	// capacity is the depth of /rosout's history.
	capacity = 1000
	// A batch is small and comes on a timer, so that logging never delays the tick that logs.
	batch       = 100
	flushPeriod = 50 * time.Millisecond
	maxText     = 16 << 10
)

// Core is a zapcore.Core for any goroutine. It can be made before the node, whose Config
// needs the logger, and keeps entries until Attach. When it is full it drops the oldest.
type Core struct {
	zapcore.LevelEnabler
	encoder zapcore.Encoder
	queue   *queue
}

type queue struct {
	mu      sync.Mutex
	entries []zapcore.Entry
	dropped int
	// node is nil until Attach. The timer runs only while entries wait, so that an idle node sleeps.
	node      *ros.Node
	scheduled bool

	// These belong to the spin goroutine.
	publisher *byname.Publisher
	logger    string
}

// NewCore returns a core for the entries that level enables.
func NewCore(level zapcore.LevelEnabler) *Core {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		MessageKey: "msg", ConsoleSeparator: " ", SkipLineEnding: true,
		EncodeDuration: zapcore.StringDurationEncoder, EncodeTime: zapcore.ISO8601TimeEncoder,
	})
	return &Core{LevelEnabler: level, encoder: encoder, queue: &queue{}}
}

// Attach starts to publish while the node spins. Call it once, on the spin goroutine.
func (c *Core) Attach(node *ros.Node) error {
	qos := ros.QoS{Reliable: true, TransientLocal: true, Depth: capacity, Lifespan: 10 * time.Second}
	publisher, err := byname.Advertise(node, "/rosout", "rcl_interfaces/msg/Log", qos)
	if err != nil {
		return err
	}
	// Logging a failure to log would only add to the queue.
	publisher.Log = zap.NewNop()
	c.queue.publisher, c.queue.logger = publisher, rosargs.LoggerName(node.Config().Namespace, node.Config().Name)
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	c.queue.node = node
	c.queue.schedule()
	return nil
}

// schedule starts the timer if it is needed. The caller holds the lock.
func (q *queue) schedule() {
	if q.node == nil || q.scheduled || len(q.entries) == 0 {
		return
	}
	q.scheduled = true
	q.node.Post(func() {
		q.node.After(flushPeriod, func() {
			q.publish(batch)
			q.mu.Lock()
			defer q.mu.Unlock()
			q.scheduled = false
			q.schedule()
		})
	})
}

// Flush publishes all that is queued. Call it on the spin goroutine, before the node closes.
func (c *Core) Flush() {
	if c.queue.publisher != nil {
		c.queue.publish(capacity)
	}
}

// With implements zapcore.Core.
func (c *Core) With(fields []zapcore.Field) zapcore.Core {
	child := &Core{LevelEnabler: c.LevelEnabler, encoder: c.encoder.Clone(), queue: c.queue}
	for _, field := range fields {
		field.AddTo(child.encoder)
	}
	return child
}

// Check implements zapcore.Core.
func (c *Core) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if c.Enabled(entry.Level) {
		return checked.AddCore(entry, c)
	}
	return checked
}

// Write implements zapcore.Core. It only queues.
func (c *Core) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	encoded, err := c.encoder.EncodeEntry(entry, fields)
	if err != nil {
		return err
	}
	text := string(encoded.Bytes()[:min(encoded.Len(), maxText)])
	encoded.Free()
	// A ROS string is UTF-8, and a NUL would end it early.
	entry.Message = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")

	q := c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) == capacity {
		q.entries = q.entries[1:]
		q.dropped++
	}
	q.entries = append(q.entries, entry)
	q.schedule()
	return nil
}

// Sync implements zapcore.Core. It cannot publish, as it may run on any goroutine: see Flush.
func (c *Core) Sync() error { return nil }

func (q *queue) publish(limit int) {
	q.mu.Lock()
	count := min(limit, len(q.entries))
	entries, dropped := slices.Clone(q.entries[:count]), q.dropped
	q.entries, q.dropped = q.entries[count:], 0
	q.mu.Unlock()

	if dropped > 0 {
		entries = append(entries, zapcore.Entry{
			Level: zapcore.WarnLevel, Time: time.Now(),
			Message: fmt.Sprintf("%d log lines came too fast for /rosout, and were left out", dropped),
		})
	}
	for _, e := range entries {
		q.publisher.Publish(byname.Fields{
			"stamp": e.Time, "level": severity(e.Level), "name": strings.TrimSuffix(q.logger+"."+e.LoggerName, "."),
			"msg": e.Message, "file": e.Caller.File, "function": e.Caller.Function, "line": e.Caller.Line,
		})
	}
}

// severity maps zap's debug to error onto ROS's 10 to 40, and all above onto FATAL.
func severity(level zapcore.Level) int { return max(10, min(50, 20+10*int(level))) }
