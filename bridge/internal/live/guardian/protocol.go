// Package guardian stops an executive's goals when the executive cannot.
//
// The guardian is this same program, started again in a session of its own.
// It is told of each goal before that is sent, and cancels them all if the
// executive dies or stops turning. It also cancels what the journal of an
// earlier run lists. The Supervisor is the executive's end of it.
package guardian

import (
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// roleVariable marks the process that is a guardian, and holds its settings.
const roleVariable = "ESPALIER_GUARDIAN"

// The guardian's file descriptors, in the order of exec.Cmd.ExtraFiles.
const (
	ordersFD = 3 + iota
	reportsFD
	pulseFD
)

type settings struct {
	// Node is the executive's node.
	Node          transport.Config
	FreezeTimeout time.Duration
}

type verb string

const (
	// Orders, from the executive. The end of the stream is its death, or its exit.
	verbMatch  verb = "match"
	verbWatch  verb = "watch"
	verbStop   verb = "stop"
	verbForget verb = "forget"
	// Reports, from the guardian.
	verbWatching verb = "watching"
	verbStopped  verb = "stopped"
)

// message is one line of JSON, in either direction.
type message struct {
	Verb      verb
	Goal      uuid.UUID
	Action    string
	Exclusive bool
}

// pulse is memory that both processes map, so that a heartbeat costs the tick
// no system call, and a thawed executive learns of a trip before it ticks.
type pulse struct {
	// executive and guardian count the turns of each one's loop.
	executive, guardian atomic.Uint64
	// trips counts the times that the guardian has cancelled goals for a freeze.
	trips atomic.Uint64
}

const pulseSize = int(unsafe.Sizeof(pulse{}))

func newPulseFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("espalier-pulse", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "pulse")
	return file, file.Truncate(int64(pulseSize))
}

func mapPulse(file *os.File) (p *pulse, unmap func() error, err error) {
	memory, err := unix.Mmap(int(file.Fd()), 0, pulseSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, nil, os.NewSyscallError("mmap", err)
	}
	return (*pulse)(unsafe.Pointer(&memory[0])), func() error { return unix.Munmap(memory) }, nil
}
