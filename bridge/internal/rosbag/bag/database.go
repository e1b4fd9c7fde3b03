package bag

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/mcap"
)

// database is a connection that reads a part through a handle that cannot
// write, so SQLite takes no lock and makes no file beside the bag.
type database struct {
	*sqlite3.Conn
	registered string
}

func connect(p part) (*database, error) {
	pages := &readAhead{part: p}
	db := &database{registered: fmt.Sprintf("espalier-bag-%p", pages)}
	readervfs.Create(db.registered, pages)
	var err error
	db.Conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), 2*mcap.MaxRecordSize),
		"file:"+db.registered+"?vfs=reader&mode=ro")
	if err == nil {
		db.Limit(sqlite3.LIMIT_LENGTH, mcap.MaxRecordSize)
		// writable_schema lets SQLite read a file that is shorter than it says.
		// Each page is read once, so a small cache, which stays in the CPU's, is faster.
		err = db.Exec("PRAGMA writable_schema = ON; PRAGMA trusted_schema = OFF; " +
			"PRAGMA temp_store = FILE; PRAGMA cache_size = 32")
	}
	if err == nil {
		// An SQL view in the file could run for ever.
		_, err = db.Config(sqlite3.DBCONFIG_ENABLE_VIEW, false)
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *database) close() {
	if db.Conn != nil {
		_ = db.Close() // nothing was written, so nothing can be lost
	}
	readervfs.Delete(db.registered)
}

// each visits the rows of a query.
func (db *database) each(query string, visit func(row *sqlite3.Stmt)) error {
	row, _, err := db.Prepare(query)
	if err != nil {
		return err
	}
	for row.Step() {
		visit(row)
	}
	err = row.Err()
	_ = row.Close() // it would only repeat err
	return err
}

// refuseComputedColumns keeps a small file from making values of any size.
func (db *database) refuseComputedColumns() error {
	const hiddenColumn = 6 // of table_xinfo; not 0 for a generated column
	computed := false
	for _, table := range []string{"topics", "messages", "message_definitions"} {
		err := db.each("PRAGMA table_xinfo("+table+")", func(row *sqlite3.Stmt) {
			computed = computed || row.ColumnBool(hiddenColumn)
		})
		if err != nil {
			return err
		}
	}
	if computed {
		return fmt.Errorf("%w: a column is computed", sqlite3.ERROR)
	}
	return nil
}

// readAhead turns SQLite's reads of single pages, which mostly come in order,
// into fewer system calls. Reads elsewhere pass straight through.
type readAhead struct {
	part
	window       []byte
	start, after int64 // of the window, and of the latest read outside it
}

func (r *readAhead) Size() (int64, error) { return r.size, nil }

func (r *readAhead) ReadAt(page []byte, offset int64) (int, error) {
	const windowSize = 64 << 10
	end := offset + int64(len(page))
	if offset >= r.start && end <= r.start+int64(len(r.window)) {
		return copy(page, r.window[offset-r.start:]), nil
	}
	follows := offset == r.after || offset == r.start+int64(len(r.window))
	r.after = end
	if !follows || len(page) > windowSize || end > r.size {
		return r.file.ReadAt(page, offset)
	}
	r.window = slices.Grow(r.window[:0], windowSize)[:windowSize]
	n, err := r.file.ReadAt(r.window, offset)
	r.start, r.window = offset, r.window[:n]
	if n >= len(page) {
		err = nil
	}
	return copy(page, r.window), err
}

// replayLog handles the write-ahead log that a recorder leaves when it dies.
// SQLite must write to apply it, so it does that on a copy.
func (r *Reader) replayLog(p part) (_ part, err error) {
	if info, err := os.Stat(p.name + "-wal"); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return p, nil
	}
	log, err := os.Open(p.name + "-wal")
	if err != nil {
		return p, err
	}
	r.open = append(r.open, log)
	folder, err := os.MkdirTemp("", "espalier-bag-")
	if err != nil {
		return p, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "copy.db3")
	if err := errors.Join(copyTo(path, io.NewSectionReader(p.file, 0, p.size)), copyTo(path+"-wal", log)); err != nil {
		return p, err
	}
	conn, err := sqlite3.Open(path)
	if err != nil {
		return p, err
	}
	if err := errors.Join(conn.Exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE"),
		conn.Close()); err != nil {
		return p, err
	}
	file, err := os.Open(path)
	if err != nil {
		return p, err
	}
	r.open = append(r.open, file)
	r.warn(p.name, "it was not closed: its last messages were read from %s", filepath.Base(log.Name()))
	size, err := file.Seek(0, io.SeekEnd)
	return part{name: p.name, file: file, size: size}, err
}

func copyTo(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
