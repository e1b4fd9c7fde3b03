package host

import (
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// haltSleep is about how long a server on this machine takes to receive a cancel. Its reply takes longer.
const haltSleep = 60 * time.Microsecond

// sleepAfterHalt frees this core for whoever receives a halt's cancel or stop, whom Linux often queues behind the sender.
//
// sched_yield would do so too, but on a busy machine it holds up the next step by a millisecond.
// So would time.Sleep, on any machine.
func sleepAfterHalt(notices []core.Notice) {
	if slices.ContainsFunc(notices, func(n core.Notice) bool { return n.Kind == core.GoalHalted }) {
		// A raw call keeps Go from waking another thread meanwhile. It fails only if a signal ends it early.
		span := unix.NsecToTimespec(int64(haltSleep))
		_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&span)), 0, 0)
	}
}
