package bagtest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// sqliteSink writes a bag in the layout that Foxy to Humble share.
type sqliteSink struct {
	path        string
	conn        *sqlite3.Conn
	insert      *sqlite3.Stmt
	topics      []*bag.Topic
	ids         map[*bag.Topic]int
	counts      map[*bag.Topic]int
	first, last int64
}

func createSQLite(t testing.TB, folder string) Sink {
	t.Helper()
	require.NoError(t, os.MkdirAll(folder, 0o777))
	s := &sqliteSink{
		path: filepath.Join(folder, filepath.Base(folder)+"_0.db3"), ids: map[*bag.Topic]int{}, counts: map[*bag.Topic]int{},
	}
	var err error
	s.conn, err = sqlite3.Open(s.path)
	require.NoError(t, err)
	require.NoError(t, s.conn.Exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
		CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL,
			serialization_format TEXT NOT NULL, offered_qos_profiles TEXT NOT NULL);
		CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL, timestamp INTEGER NOT NULL, data BLOB NOT NULL);
		CREATE INDEX timestamp_idx ON messages (timestamp ASC);
		BEGIN`))
	s.insert, _, err = s.conn.Prepare("INSERT INTO messages (topic_id, timestamp, data) VALUES (?, ?, ?)")
	require.NoError(t, err)
	return s
}

func (s *sqliteSink) AddTopic(t bag.Topic) (*bag.Topic, error) {
	s.topics = append(s.topics, &t)
	s.ids[&t] = len(s.topics)
	return &t, s.conn.Exec("INSERT INTO topics VALUES (NULL, " + sqlite3.Quote(t.Name) + ", " +
		sqlite3.Quote(t.Type) + ", 'cdr', '')")
}

func (s *sqliteSink) Write(t *bag.Topic, time int64, data []byte) error {
	if len(s.counts) == 0 {
		s.first = time
	}
	s.counts[t]++
	s.first, s.last = min(s.first, time), max(s.last, time)
	return errors.Join(s.insert.BindInt(1, s.ids[t]), s.insert.BindInt64(2, time),
		s.insert.BindBlob(3, data), s.insert.Exec())
}

func (s *sqliteSink) Close() error {
	type mapping = map[string]any
	var topics []mapping
	total := 0
	for _, t := range s.topics {
		total += s.counts[t]
		topics = append(topics, mapping{"message_count": s.counts[t], "topic_metadata": mapping{
			"name": t.Name, "type": t.Type, "serialization_format": "cdr", "offered_qos_profiles": "",
		}})
	}
	metadata, err := yaml.Marshal(mapping{"rosbag2_bagfile_information": mapping{
		"version": 4, "storage_identifier": "sqlite3", "relative_file_paths": []string{filepath.Base(s.path)},
		"starting_time": mapping{"nanoseconds_since_epoch": s.first}, "duration": mapping{"nanoseconds": s.last - s.first},
		"message_count": total, "topics_with_message_count": topics, "compression_format": "", "compression_mode": "",
	}})
	return errors.Join(err, s.insert.Close(), s.conn.Exec("COMMIT"), s.conn.Close(),
		os.WriteFile(filepath.Join(filepath.Dir(s.path), "metadata.yaml"), metadata, 0o666))
}
