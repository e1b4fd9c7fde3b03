// Package logs makes loggers that never wait for their reader.
package logs

import (
	"bytes"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const (
	queuedLines = 1024
	// flushTime bounds Sync, so that a blocked reader cannot keep a process from exiting.
	flushTime = 300 * time.Millisecond
)

// New logs to w through a bounded queue. Lines that do not fit are counted and
// dropped. The function that it returns writes what is queued, and ends the logger.
func New(w io.Writer, level zapcore.LevelEnabler) (*zap.Logger, func()) {
	q := &queue{lines: make(chan []byte, queuedLines), stop: make(chan struct{}), done: make(chan struct{})}
	go q.copyTo(w)
	encoding := zap.NewDevelopmentEncoderConfig()
	encoding.EncodeTime = zapcore.TimeEncoderOfLayout("15:04:05.000")
	encoding.ConsoleSeparator = " "
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(encoding), zapcore.AddSync(q), level)), q.close
}

type queue struct {
	lines      chan []byte
	dropped    atomic.Int64
	stop, done chan struct{}
}

func (q *queue) Write(line []byte) (int, error) {
	select {
	case q.lines <- bytes.Clone(line):
	default:
		q.dropped.Add(1)
	}
	return len(line), nil
}

func (q *queue) copyTo(w io.Writer) {
	defer close(q.done)
	write := func(line []byte) {
		_, _ = w.Write(line) // There is nowhere left to report a failed write.
		if len(q.lines) == 0 && q.dropped.Load() > 0 {
			fmt.Fprintf(w, "%d log lines were dropped, as nothing was reading them\n", q.dropped.Swap(0))
		}
	}
	for {
		select {
		case line := <-q.lines:
			write(line)
		case <-q.stop:
			for len(q.lines) > 0 {
				write(<-q.lines)
			}
			return
		}
	}
}

func (q *queue) close() {
	close(q.stop)
	select {
	case <-q.done:
	case <-time.After(flushTime):
	}
}
