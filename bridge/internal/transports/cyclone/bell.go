//go:build cgo && linux

package cyclone

import (
	"encoding/binary"
	"errors"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// bell is what Spin waits on: an eventfd that the inbox and Wake ring, and a
// timerfd, joined by an epoll descriptor in Go's poller.
//
// A Go timer, a blocking cgo call and even an ordinary system call each wake
// the runtime's monitor thread, and at 100 Hz that alone costs over 1% of a
// core. A kernel timer and raw calls that cannot block wake one thread a tick.
type bell struct {
	fd, timer int
	event     *os.File // fd, safe to write during close
	both      *os.File
	poller    syscall.RawConn

	// The state of one wait, kept here so that it allocates nothing.
	check       func(uintptr) bool
	timeout     time.Duration
	armed, rung bool
	err         error
}

func newBell() (*bell, error) {
	fd, eventErr := unix.Eventfd(0, unix.EFD_CLOEXEC)
	timer, timerErr := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	both, epollErr := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	b := &bell{fd: fd, timer: timer}
	err := errors.Join(eventErr, timerErr, epollErr, unix.SetNonblock(both, true),
		unix.EpollCtl(both, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN}),
		unix.EpollCtl(both, unix.EPOLL_CTL_ADD, timer, &unix.EpollEvent{Events: unix.EPOLLIN}))
	// The eventfd is made non-blocking only later, or os.NewFile would put it in Go's poller too.
	b.event, b.both = os.NewFile(uintptr(fd), "eventfd"), os.NewFile(uintptr(both), "epoll")
	if err = errors.Join(err, unix.SetNonblock(fd, true)); err == nil {
		b.poller, err = b.both.SyscallConn()
	}
	if err != nil {
		_ = b.close() // it fails for what was never opened
		return nil, os.NewSyscallError("open the descriptors to wait on", err)
	}
	b.check = b.isOver
	return b, nil
}

// ring is safe from any goroutine. It fails only after close, when nobody waits.
func (b *bell) ring() {
	var one [8]byte
	binary.NativeEndian.PutUint64(one[:], 1)
	_, _ = b.event.Write(one[:])
}

// wait tells whether the bell has rung, and silences it.
func (b *bell) wait(timeout time.Duration) (bool, error) {
	b.timeout, b.armed, b.rung, b.err = timeout, false, false, nil
	if err := b.poller.Read(b.check); err != nil {
		return false, err
	}
	return b.rung, b.err
}

// isOver runs at the start of a wait, and again whenever a descriptor is ready.
func (b *bell) isOver(uintptr) bool {
	if b.rung = drain(b.fd); b.rung || b.timeout <= 0 {
		return true
	}
	if b.armed {
		return drain(b.timer)
	}
	// Setting the timer also clears an expiry that an earlier wait left.
	b.armed = true
	spec := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(b.timeout))}
	if _, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, uintptr(b.timer), 0, uintptr(unsafe.Pointer(&spec)), 0, 0, 0); errno != 0 {
		b.err = os.NewSyscallError("timerfd_settime", errno)
	}
	return b.err != nil
}

// drain resets a counter, and tells whether it had counted.
func drain(fd int) bool {
	var count uint64
	_, _, errno := unix.RawSyscall(unix.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(&count)), unsafe.Sizeof(count))
	return errno == 0
}

func (b *bell) close() error {
	return errors.Join(b.both.Close(), b.event.Close(), unix.Close(b.timer))
}
