package bag

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/mcap"
)

const (
	sqliteMagic = "SQLite format 3\x00"
	zstdMagic   = "\x28\xb5\x2f\xfd"
	ros1Magic   = "#ROSBAG V"

	// A compressed file may grow by maxExpansion times, and freeExpansion more.
	maxExpansion  = 2000
	freeExpansion = 256 << 20
	maxZstdWindow = 128 << 20
)

var errNoData = errors.New("it is empty or cut short before any data")

// part is a storage file, decompressed if need be.
type part struct {
	name string // as the user knows it
	file io.ReaderAt
	size int64
}

// addFile tells a file's format by its content, whatever its name.
func (r *Reader) addFile(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() {
		return errors.New("not a bag: it is not a plain file")
	}
	file, err := os.Open(name)
	if err != nil {
		return errors.Unwrap(err)
	}
	r.open = append(r.open, file)
	p := part{name: name, file: file, size: info.Size()}
	if strings.HasPrefix(p.head(), zstdMagic) {
		if p, err = r.decompress(p); err != nil {
			return err
		}
	}
	switch head := p.head(); {
	case strings.HasPrefix(mcap.Magic, head), len(head) < len(sqliteMagic) && strings.HasPrefix(sqliteMagic, head):
		return errNoData
	case strings.HasPrefix(head, mcap.Magic):
		r.Storage, err = "mcap", r.addMCAP(p)
	case head == sqliteMagic:
		r.Storage, err = "sqlite3", r.addSQLite(p)
	default:
		return notStorage(head)
	}
	if err == nil {
		r.Files = append(r.Files, name)
	}
	return err
}

func (p part) head() string {
	head := make([]byte, len(sqliteMagic))
	n, _ := p.file.ReadAt(head, 0) // a short file has a short head
	return string(head[:n])
}

func notStorage(head string) error {
	switch {
	case strings.HasPrefix(head, ros1Magic):
		return errors.New("it is a ROS 1 bag (convert it with rosbags-convert)")
	case strings.HasPrefix(head, "version https://"):
		return errors.New("it is a Git LFS pointer, not the bag itself (run git lfs pull)")
	}
	return fmt.Errorf("not a bag: it starts with %q, and so is neither MCAP nor SQLite", head)
}

// scratchFile returns a temporary file with no name, so that it goes away
// however the process ends.
func (r *Reader) scratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "espalier-bag-")
	if err != nil {
		return nil, err
	}
	r.open = append(r.open, file)
	return file, os.Remove(file.Name())
}

// decompress expands a file to disk, because both formats need to seek.
func (r *Reader) decompress(p part) (part, error) {
	stream, err := zstd.NewReader(io.NewSectionReader(p.file, 0, p.size),
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderMaxMemory(maxZstdWindow))
	if err != nil {
		return p, err
	}
	defer stream.Close()
	scratch, err := r.scratchFile()
	if err != nil {
		return p, err
	}
	plain := part{name: p.name, file: scratch}
	limit := freeExpansion + maxExpansion*p.size
	plain.size, err = io.CopyN(scratch, stream, int64(len(sqliteMagic)))
	if head := plain.head(); err == nil && (head == sqliteMagic || strings.HasPrefix(head, mcap.Magic)) {
		var rest int64
		rest, err = io.CopyN(scratch, stream, limit)
		plain.size += rest
	}
	switch {
	case plain.size > limit:
		return p, fmt.Errorf("its %d bytes expand past the limit of %d MiB (if it is a true bag, decompress it with zstd -d)",
			p.size, limit>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.warn(p.name, "its compressed data is cut short")
	case err != nil && !errors.Is(err, io.EOF):
		return p, fmt.Errorf("cannot decompress it: %w", err)
	}
	return plain, nil
}
