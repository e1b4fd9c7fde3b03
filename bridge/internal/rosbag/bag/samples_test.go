package bag_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/msgs"
)

const samples = "../../../../../shared/bags"

type expectedTally struct {
	Count int64 `json:"message_count"`
	First int64 `json:"first_timestamp_ns"`
	Last  int64 `json:"last_timestamp_ns"`
}

type expectedTopic struct {
	expectedTally
	Type        string
	Digest      string          `json:"payloads_sha256"`
	Size        int             `json:"first_message_bytes"`
	Hex         string          `json:"first_message_cdr_hex"`
	Fields      json.RawMessage `json:"first_message"`
	DecodedWith string          `json:"decoded_with"`
}

func needSamples(t *testing.T) {
	t.Helper()
	if _, err := os.Stat(samples); err != nil {
		t.Skip("the sample bags are absent")
	}
}

func open(t testing.TB, path string) *bag.Reader {
	t.Helper()
	r, err := bag.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

func readAll(t testing.TB, r *bag.Reader, q bag.Query) []bag.Message {
	t.Helper()
	var messages []bag.Message
	for m, err := range r.Messages(q) {
		require.NoError(t, err)
		messages = append(messages, m)
	}
	return messages
}

// contents fingerprints a folder, to show that reading left it alone.
func contents(t *testing.T, folder string) map[string][sha256.Size]byte {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	digests := map[string][sha256.Size]byte{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		require.NoError(t, err)
		digests[entry.Name()] = sha256.Sum256(data)
	}
	return digests
}

func TestSampleBagsMatchAnIndependentReader(t *testing.T) {
	needSamples(t)
	files, err := filepath.Glob(samples + "/*/expected.json")
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(files), 13)
	for _, file := range files {
		folder := filepath.Dir(file)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			var want struct {
				expectedTally
				Storage string
				Topics  map[string]expectedTopic
			}
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(data, &want))
			before := contents(t, folder)

			r := open(t, folder)
			messages := readAll(t, r, bag.Query{})
			tallies, err := r.Count()
			require.NoError(t, err)
			assert.Empty(t, r.Warnings)
			assert.Equal(t, want.Storage, r.Storage)
			assert.Equal(t, want.expectedTally, expectedTally{int64(len(messages)), r.Start, r.End})
			require.Len(t, r.Topics, len(want.Topics))
			byTopic := map[*bag.Topic][]bag.Message{}
			for i, m := range messages {
				require.GreaterOrEqual(t, m.Time, messages[max(i-1, 0)].Time)
				byTopic[m.Topic] = append(byTopic[m.Topic], m)
			}
			for _, topic := range r.Topics {
				assert.Equal(t, want.Topics[topic.Name].Type, topic.Type)
				assert.Equal(t, want.Topics[topic.Name].expectedTally, expectedTally(*tallies[topic]))
				checkPayloads(t, want.Topics[topic.Name], byTopic[topic])
			}
			assert.Equal(t, before, contents(t, folder))
		})
	}
}

func checkPayloads(t *testing.T, want expectedTopic, messages []bag.Message) {
	t.Helper()
	require.Len(t, messages, int(want.Count))
	if want.Count == 0 {
		return
	}
	digest := sha256.New()
	for _, m := range messages {
		digest.Write(m.Data)
	}
	first := messages[0]
	assert.Equal(t, want.Digest, hex.EncodeToString(digest.Sum(nil)), first.Topic.Name)
	assert.Len(t, first.Data, want.Size)
	assert.Equal(t, cmp.Or(want.Hex, hex.EncodeToString(first.Data)), hex.EncodeToString(first.Data))
	if want.Fields == nil && !first.Topic.HasDefinition() {
		return
	}
	distro := "jazzy"
	if strings.Contains(want.DecodedWith, "humble") {
		distro = "humble"
	}
	typ, err := first.Topic.Resolve(msgs.Builtin(distro))
	require.NoError(t, err)
	if first.Topic.Hash != "" {
		assert.Equal(t, first.Topic.Hash, typ.Hash(), first.Topic.Name)
	}
	for i, m := range messages {
		decoded, err := typ.Decode(m.Data)
		require.NoError(t, err, first.Topic.Name)
		if i == 0 && want.Fields != nil {
			printed, err := json.Marshal(decoded)
			require.NoError(t, err)
			var fields, got map[string]any
			require.NoError(t, json.Unmarshal(want.Fields, &fields))
			require.NoError(t, json.Unmarshal(printed, &got))
			removeQuirks(typ, fields)
			assert.Equal(t, fields, got, first.Topic.Name)
		}
	}
}

// removeQuirks undoes two habits of rosbags: it shows the filler of an empty
// message, and reads an array of byte as signed.
func removeQuirks(typ *msgs.Type, fields map[string]any) {
	delete(fields, "structure_needs_at_least_one_member")
	for _, f := range typ.Fields {
		elements, isList := fields[f.Name].([]any)
		if !isList {
			elements = []any{fields[f.Name]}
		}
		for i, element := range elements {
			if nested, ok := element.(map[string]any); ok {
				removeQuirks(f.Type, nested)
			} else if number, ok := element.(float64); ok && f.Kind == msgs.KindByte && number < 0 {
				elements[i] = number + 256
			}
		}
	}
}

func TestRecordedDurability(t *testing.T) {
	needSamples(t)
	for folder, topics := range map[string]map[string]bool{
		"v4-sqlite-neato-odom-scan-tf":    {"/tf_static": true, "/robot_description": true, "/scan": false, "/stable_scan": false},
		"v9-sqlite-zstd-file":             {"/rosout": true},
		"v9-mcap-zstd-file-clock-costmap": {"/clock": false},
	} {
		r := open(t, filepath.Join(samples, folder))
		for name, latched := range topics {
			assert.Equal(t, latched, r.Topic(name).TransientLocal, "%s %s", folder, name)
		}
	}
}
