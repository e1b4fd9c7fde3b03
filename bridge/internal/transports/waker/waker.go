//go:build linux

// Package waker lets a transport's Spin sleep until a middleware's thread, another goroutine or a timeout wakes it.
package waker

import (
	"encoding/binary"
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Waker is what Spin waits on: an eventfd that the middleware and Wake write, and a
// timerfd, joined by an epoll descriptor in Go's poller.
//
// A Go timer, a blocking cgo call and even an ordinary system call each wake
// the runtime's monitor thread, and at 100 Hz that alone costs over 1% of a
// core. A kernel timer and raw calls that cannot block wake one thread a tick.
type Waker struct {
	fd, timer int
	event     *os.File // fd, safe to write during close
	both      *os.File
	poller    syscall.RawConn

	// The eventfd only ends the sleep. These say why, so that no read of it comes before a reaction.
	filled *uint32
	asked  atomic.Bool
	// stale is set while the eventfd holds a wake-up that has been acted on.
	stale bool

	// The state of one wait, kept here so that it allocates nothing.
	check        func(uintptr) bool
	deadline     time.Time
	timeout      time.Duration
	armed, woken bool
	err          error
}

// New opens the descriptors. Call Follow before the first Wait.
func New() (*Waker, error) {
	fd, eventErr := unix.Eventfd(0, unix.EFD_CLOEXEC)
	timer, timerErr := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	both, epollErr := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	w := &Waker{fd: fd, timer: timer}
	err := errors.Join(eventErr, timerErr, epollErr, unix.SetNonblock(both, true),
		unix.EpollCtl(both, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN}),
		unix.EpollCtl(both, unix.EPOLL_CTL_ADD, timer, &unix.EpollEvent{Events: unix.EPOLLIN}))
	// The eventfd is made non-blocking only later, or os.NewFile would put it in Go's poller too.
	w.event, w.both = os.NewFile(uintptr(fd), "eventfd"), os.NewFile(uintptr(both), "epoll")
	if err = errors.Join(err, unix.SetNonblock(fd, true)); err == nil {
		w.poller, err = w.both.SyscallConn()
	}
	if err != nil {
		_ = w.Close() // it fails for what was never opened
		return nil, os.NewSyscallError("open the descriptors to wait on", err)
	}
	w.check = w.isOver
	return w, nil
}

// FD is the eventfd. The middleware's threads set the flag that Follow was given, and then write to this.
func (w *Waker) FD() int { return w.fd }

// Follow takes the flag that is not zero while there is input.
func (w *Waker) Follow(filled *uint32) { w.filled = filled }

// Wake is safe from any goroutine. It fails only after Close, when nobody waits.
func (w *Waker) Wake() {
	w.asked.Store(true)
	var one [8]byte
	binary.NativeEndian.PutUint64(one[:], 1)
	_, _ = w.event.Write(one[:])
}

// Wait tells whether it was woken, rather than timed out. The caller must then clear the flag, and take the input.
func (w *Waker) Wait(timeout time.Duration) (bool, error) {
	w.timeout, w.armed, w.woken, w.err = timeout, false, false, nil
	if err := w.poller.Read(w.check); err != nil {
		return false, err
	}
	return w.woken, w.err
}

// isOver runs at the start of a wait, and again whenever a descriptor is ready.
func (w *Waker) isOver(uintptr) bool {
	if w.isWoken() || w.timeout <= 0 || w.armed && time.Until(w.deadline) <= 0 {
		return true
	}
	if w.stale || w.armed {
		drain(w.fd)
		w.stale = false
		if w.isWoken() || w.armed {
			return w.woken
		}
	}
	// Setting the timer also clears an expiry that an earlier wait left.
	w.armed, w.deadline = true, time.Now().Add(w.timeout)
	spec := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(w.timeout))}
	_, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, uintptr(w.timer), 0, uintptr(unsafe.Pointer(&spec)), 0, 0, 0)
	if errno != 0 {
		w.err = os.NewSyscallError("timerfd_settime", errno)
	}
	return w.err != nil
}

func (w *Waker) isWoken() bool {
	w.woken = w.asked.Swap(false) || atomic.LoadUint32(w.filled) != 0
	w.stale = w.stale || w.woken
	return w.woken
}

// drain resets a counter. It fails only if that is zero already.
func drain(fd int) {
	var count uint64
	_, _, _ = unix.RawSyscall(unix.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(&count)), unsafe.Sizeof(count))
}

// Close must follow the last write by the middleware.
func (w *Waker) Close() error {
	return errors.Join(w.both.Close(), w.event.Close(), unix.Close(w.timer))
}
