//go:build cgo && linux

package guarantees_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// disk is an ext4 file system of its own, whose power can be cut. Without the right to mount, it is a plain folder.
type disk struct {
	t              testing.TB
	folder, device string
}

func newDisk(t testing.TB) *disk {
	d, image := &disk{t: t, folder: t.TempDir()}, filepath.Join(t.TempDir(), "image")
	var device []byte
	err := exec.Command("mkfs.ext4", "-q", "-b", "4096", image, "16M").Run()
	if err == nil {
		device, err = exec.Command("losetup", "--find", "--show", image).Output()
	}
	if err != nil {
		t.Log("no loop device, so writes that were not flushed outlast each kill: ", err)
		return d
	}
	d.device = strings.TrimSpace(string(device))
	t.Cleanup(func() {
		_ = unix.Unmount(d.folder, unix.MNT_DETACH) // A test that has failed may have left it unmounted.
		require.NoError(t, exec.Command("losetup", "--detach", d.device).Run())
	})
	require.NoError(t, unix.Mount(d.device, d.folder, "ext4", 0, ""))
	return d
}

// cut makes the file system drop all that has not reached its device, as xfstests do.
func (d *disk) cut() {
	const shutdown, withNoFlush = 0x8004587d, 2 // EXT4_IOC_SHUTDOWN and EXT4_GOING_FLAGS_NOLOGFLUSH
	if d.device == "" {
		return
	}
	root, err := os.Open(d.folder)
	require.NoError(d.t, err)
	require.NoError(d.t, unix.IoctlSetPointerInt(int(root.Fd()), shutdown, withNoFlush))
	require.NoError(d.t, root.Close())
}

func (d *disk) powerUp() {
	if d.device != "" {
		eventually(d.t, "the disk to be free", func() bool { return unix.Unmount(d.folder, 0) == nil })
		require.NoError(d.t, unix.Mount(d.device, d.folder, "ext4", 0, ""))
	}
}

func TestTheTestsDiskLosesWhatWasNotFlushed(t *testing.T) {
	t.Parallel()
	d := newDisk(t)
	if d.device == "" {
		t.Skip("it needs a loop device")
	}
	file, err := os.Create(filepath.Join(d.folder, "file"))
	require.NoError(t, err)
	must(file.WriteString("old"))
	require.NoError(t, file.Sync())
	must(file.WriteAt([]byte("new"), 0))
	require.NoError(t, file.Close())
	d.cut()
	d.powerUp()
	require.Equal(t, "old", string(must(os.ReadFile(file.Name()))))
}
