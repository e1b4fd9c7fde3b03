//go:build cgo && linux

package cyclone

import (
	"encoding/binary"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// bell is the eventfd on which Spin waits. The inbox and Wake ring it.
type bell struct {
	fd   int
	file *os.File
	buf  [8]byte
}

func newBell() (*bell, error) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	return &bell{fd: fd, file: os.NewFile(uintptr(fd), "eventfd")}, nil
}

// ring is safe from any goroutine. It fails only after close, when nobody waits.
func (b *bell) ring() {
	var one [8]byte
	binary.NativeEndian.PutUint64(one[:], 1)
	_, _ = b.file.Write(one[:])
}

// wait tells whether the bell has rung, and silences it.
func (b *bell) wait(timeout time.Duration) (bool, error) {
	if timeout > 0 {
		if err := b.file.SetReadDeadline(time.Now().Add(timeout)); err != nil {
			return false, err
		}
		if _, err := b.file.Read(b.buf[:]); !errors.Is(err, os.ErrDeadlineExceeded) {
			return err == nil, err
		}
	}
	// A read past its deadline does not even look.
	_, err := unix.Read(b.fd, b.buf[:])
	return err == nil, nil
}

func (b *bell) close() error { return b.file.Close() }
