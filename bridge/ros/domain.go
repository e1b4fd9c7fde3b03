package ros

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lastSafeDomain is the last whose ports lie below Linux's ephemeral range.
const lastSafeDomain = 101

// ReserveDomain finds a DDS domain that nothing on this machine uses, for a
// demo or a test with Loopback set. It is never 0 or ROS_DOMAIN_ID. Nobody
// else can reserve it until release is called or the process ends.
func ReserveDomain() (domain int, release func(), err error) {
	users, _ := envDomain() // one that cannot be read is nobody's domain
	err = errors.New("all are in use")
	for _, i := range rand.Perm(lastSafeDomain) {
		domain = i + 1
		if domain == users {
			continue
		}
		lock, lockErr := lockDomain(domain)
		if lockErr != nil {
			err = lockErr
		}
		if lock == nil {
			continue
		}
		release = func() { _ = lock.Close() } // the lock ends with the process anyway
		if isSilent(domain) {
			return domain, release, nil
		}
		release()
	}
	return 0, nil, fmt.Errorf("reserve a DDS domain from 1 to %d: %w", lastSafeDomain, err)
}

// lockDomain returns nil if somebody else holds the lock. The files are never
// removed, since two processes could then lock different files of one name.
func lockDomain(domain int) (*flock.Flock, error) {
	path := filepath.Join(os.TempDir(), fmt.Sprintf("espalier-domain-%d.lock", domain))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o444)
	if err == nil {
		err = errors.Join(file.Chmod(0o444), file.Close()) // whatever the umask, for other users
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	// Linux refuses O_CREATE on another user's file in a sticky folder.
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return lock, nil
}

// isSilent tells whether the domain's first discovery ports are free. That
// finds ROS nodes, and processes whose temporary folder is not ours.
func isSilent(domain int) bool {
	for _, offset := range []int{0, 10, 12, 14, 16} {
		conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7400 + 250*domain + offset})
		if err != nil || conn.Close() != nil {
			return false
		}
	}
	return true
}
