// Package guardian stops an executive's goals and streams, and shuts its locks, when the executive cannot.
//
// The guardian is this same program, started again in a session of its own. It is told
// of each goal and stream before that starts, and stops them all if the executive dies
// or stops turning. It also stops what the journal of an earlier run lists. The
// Supervisor is the executive's end of it.
//
// Package state makes the decisions. This one has the processes, pipes, disk and graph.
package guardian

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// roleVariable marks the process that is a guardian, and holds its settings.
const roleVariable = "ESPALIER_GUARDIAN"

// The guardian's file descriptors, in the order of exec.Cmd.ExtraFiles. Orders and reports are lines of JSON.
const (
	ordersFD = 3 + iota
	reportsFD
	heartbeatFD
)

type settings struct {
	// Node is the executive's node.
	Node          transport.Config
	FreezeTimeout time.Duration
	Realtime      bool
}

// MaxStopSize is the most bytes of CDR in a stream's stop.
const MaxStopSize = journal.MaxStopSize

// Topic is where a stream or a lock is published.
type Topic = journal.Topic

// NewTopic describes a topic by its full name, after remapping.
func NewTopic(name string, t *msgs.Type, qos transport.QoS) Topic {
	return Topic{
		Name: name, Type: t.Name, Hash: t.Hash(),
		Reliable: qos.Reliable, TransientLocal: qos.TransientLocal, Depth: qos.Depth,
	}
}

// sharedHeartbeat is a heartbeat in a file that both processes map.
type sharedHeartbeat struct {
	*state.Heartbeat
	file   *os.File
	memory []byte
}

const heartbeatSize = int(unsafe.Sizeof(state.Heartbeat{}))

func newHeartbeat() (*sharedHeartbeat, error) {
	fd, err := unix.MemfdCreate("espalier-heartbeat", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "heartbeat")
	if err := file.Truncate(int64(heartbeatSize)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return mapHeartbeat(file)
}

func mapHeartbeat(file *os.File) (*sharedHeartbeat, error) {
	memory, err := unix.Mmap(int(file.Fd()), 0, heartbeatSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, errors.Join(os.NewSyscallError("mmap", err), file.Close())
	}
	return &sharedHeartbeat{Heartbeat: (*state.Heartbeat)(unsafe.Pointer(&memory[0])), file: file, memory: memory}, nil
}

func (h *sharedHeartbeat) close() error { return errors.Join(unix.Munmap(h.memory), h.file.Close()) }
