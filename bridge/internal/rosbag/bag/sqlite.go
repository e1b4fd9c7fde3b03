package bag

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

type sqlitePart struct {
	part
	topics map[int64]*Topic
	// rows is what to select messages from.
	rows string
}

func (r *Reader) addSQLite(p part) error {
	p, err := r.replayLog(p)
	if err != nil {
		return fmt.Errorf("cannot apply its write-ahead log: %w", err)
	}
	s := &sqlitePart{part: p, topics: map[int64]*Topic{}, rows: "messages"}
	// A file whose size differs from its header's was cut short, or crashed in
	// a transaction. SQLite would fill up a partial last page with zeros.
	g, hasHeader := readPageLayout(p)
	cut := !hasHeader || g.pageSize*g.pages != 0 && g.pageSize*g.pages != p.size
	if cut && hasHeader {
		s.size -= s.size % g.pageSize
	}
	db, err := connect(s.part)
	if err == nil {
		defer db.close()
		err = r.readTopics(db, s)
	}
	switch {
	case err != nil && cut:
		return errNoData
	case errors.Is(err, sqlite3.ERROR):
		return fmt.Errorf("it is an SQLite database, but not a bag: %w", err)
	case err != nil:
		return corrupt(err)
	}
	var times Tally
	if !cut {
		err = db.each("SELECT (SELECT min(timestamp) FROM messages), (SELECT max(timestamp) FROM messages)",
			func(row *sqlite3.Stmt) {
				if row.ColumnType(0) != sqlite3.NULL {
					times.add(row.ColumnInt64(0))
					times.add(row.ColumnInt64(1))
				}
			})
	} else {
		times, err = s.salvage(db, g)
		r.warn(p.name, "it is cut short: its first %d messages are whole", times.Count)
	}
	if times.Count > 0 {
		r.segments = append(r.segments, segment{file: p.name, start: times.First, end: times.Last, open: s.query})
	}
	return corrupt(err)
}

func corrupt(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("corrupt: %w", err)
}

// salvage finds the rows before the cut. The index is of no use then, since
// it points past the end.
func (s *sqlitePart) salvage(db *database, g pageLayout) (whole Tally, err error) {
	var root int64
	err = db.each("SELECT rootpage FROM sqlite_schema WHERE name = 'messages'", func(row *sqlite3.Stmt) {
		root = row.ColumnInt64(0)
	})
	if err == nil {
		s.part, err = relink(s.part, g, root)
	}
	if err == nil {
		db, err = connect(s.part)
	}
	if err != nil {
		return whole, err
	}
	defer db.close()
	// The query fails where the file was cut, which is expected.
	_ = db.each("SELECT timestamp, data FROM messages NOT INDEXED", func(row *sqlite3.Stmt) {
		whole.add(row.ColumnInt64(0))
	})
	s.rows = fmt.Sprintf("(SELECT id, topic_id, timestamp, data FROM messages NOT INDEXED LIMIT %d)", whole.Count)
	return whole, nil
}

// readTopics goes by the names of columns, of which each version added some.
func (r *Reader) readTopics(db *database, s *sqlitePart) error {
	if err := db.refuseComputedColumns(); err != nil {
		return err
	}
	definitions := map[string]map[string]string{}
	err := db.each("SELECT * FROM message_definitions", func(row *sqlite3.Stmt) {
		columns := textColumns(row)
		definitions[columns["topic_type"]] = columns
	})
	if err != nil && !errors.Is(err, sqlite3.ERROR) { // old bags have no such table
		return err
	}
	if err := db.each("SELECT id, topic_id, timestamp, data FROM messages LIMIT 0", nil); err != nil {
		return err
	}
	return db.each("SELECT id, name, type, * FROM topics", func(row *sqlite3.Stmt) {
		id := row.ColumnInt64(0)
		columns := textColumns(row)
		definition, found := definitions[columns["type"]]
		if !found {
			definition = definitions[strings.TrimSuffix(columns["type"], "_Event")]
		}
		s.topics[id] = r.addTopic(Topic{
			Name: columns["name"], Type: columns["type"], Format: columns["serialization_format"],
			Definition: definition["encoded_message_definition"], DefinitionEncoding: definition["encoding"],
			Hash: columns["type_description_hash"], TransientLocal: isTransientLocal(columns[profilesKey]),
		})
	})
}

func textColumns(row *sqlite3.Stmt) map[string]string {
	columns := map[string]string{}
	for i := range row.ColumnCount() {
		columns[row.ColumnName(i)] = row.ColumnText(i)
	}
	return columns
}

func (s *sqlitePart) query(p *pass) (stream, error) {
	data, order := "data", "timestamp, id"
	if p.NoData {
		data = "NULL"
	}
	if p.AsWritten {
		order = "id"
	}
	conditions := []string{"1"}
	if p.From != 0 || p.Until != 0 {
		conditions = append(conditions, fmt.Sprintf("timestamp BETWEEN %d AND %d", p.first, p.last))
	}
	if p.Topics != nil {
		var ids []string
		for _, id := range slices.Sorted(maps.Keys(s.topics)) {
			if p.wanted[s.topics[id]] {
				ids = append(ids, strconv.FormatInt(id, 10))
			}
		}
		conditions = append(conditions, "topic_id IN ("+strings.Join(ids, ",")+")")
	}
	db, err := connect(s.part)
	if err != nil {
		return nil, corrupt(err)
	}
	row, _, err := db.Prepare(fmt.Sprintf("SELECT topic_id, timestamp, %s FROM %s WHERE %s ORDER BY %s",
		data, s.rows, strings.Join(conditions, " AND "), order))
	if err != nil {
		db.close()
		return nil, corrupt(err)
	}
	return &rowStream{part: s, pass: p, db: db, row: row}, nil
}

type rowStream struct {
	part *sqlitePart
	pass *pass
	db   *database
	row  *sqlite3.Stmt
}

func (s *rowStream) next(m *Message) (more bool, err error) {
	if !s.row.Step() {
		return false, corrupt(s.row.Err())
	}
	t := s.part.topics[s.row.ColumnInt64(0)]
	if t == nil {
		return false, fmt.Errorf("corrupt: a message is on topic %d, which the file does not define", s.row.ColumnInt64(0))
	}
	*m, err = s.pass.message(t, s.row.ColumnInt64(1), s.row.ColumnRawBlob(2))
	return true, err
}

func (s *rowStream) close() {
	_ = s.row.Close() // it would only repeat the last error
	s.db.close()
}
