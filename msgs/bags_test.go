package msgs

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRecordedMessages(t *testing.T) {
	files, err := filepath.Glob("../../shared/bags/*/expected.json")
	require.NoError(t, err)
	if len(files) == 0 {
		t.Skip("the sample bags are absent")
	}
	checked := 0
	for _, file := range files {
		var expected struct {
			Topics map[string]struct {
				Type        string
				Hex         string          `json:"first_message_cdr_hex"`
				Fields      json.RawMessage `json:"first_message"`
				DecodedWith string          `json:"decoded_with"`
			}
		}
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, &expected))
		for name, topic := range expected.Topics {
			// Embedded definitions are tested with the bag reader.
			if topic.Hex == "" || topic.Fields == nil || strings.Contains(topic.DecodedWith, "embedded") {
				continue
			}
			distro := "jazzy"
			if strings.Contains(topic.DecodedWith, "humble") {
				distro = "humble"
			}
			typ, err := Builtin(distro).Message(topic.Type)
			require.NoError(t, err)
			payload, err := hex.DecodeString(topic.Hex)
			require.NoError(t, err)
			decoded, err := typ.Decode(payload)
			require.NoError(t, err, "%s %s", file, name)
			printed, err := json.Marshal(decoded)
			require.NoError(t, err)
			assert.JSONEq(t, string(topic.Fields), string(printed), "%s %s", file, name)

			var fields map[string]any
			reader := json.NewDecoder(bytes.NewReader(topic.Fields))
			reader.UseNumber()
			require.NoError(t, reader.Decode(&fields))
			built, err := typ.New(fields)
			require.NoError(t, err)
			assert.Equal(t, decoded.String(), built.String())
			// Recorded padding may hold anything, where ours is zero.
			encoded := decoded.Encode()
			for i := headerSize; i < min(len(encoded), len(payload)); i++ {
				require.True(t, encoded[i] == payload[i] || encoded[i] == 0, "%s %s: byte %d", file, name, i)
			}
			checked++
		}
	}
	assert.GreaterOrEqual(t, checked, 30)
}

func TestBuiltinNav2MatchesItsSource(t *testing.T) {
	for _, distro := range []string{"humble", "jazzy", "kilted", "lyrical"} {
		folder := "../../shared/nav2/" + distro
		files, err := filepath.Glob(folder + "/nav2_msgs/*/*")
		require.NoError(t, err)
		if len(files) == 0 {
			t.Skip("the upstream definitions are absent")
		}
		upstream, ours := NewRegistry(Options{Distro: distro, Folders: []string{folder}}), Builtin(distro)
		for _, file := range files {
			name := strings.TrimSuffix(strings.TrimPrefix(file, folder+"/"), filepath.Ext(file))
			for _, want := range partsIn(t, upstream, name) {
				got, err := ours.Message(want.Name)
				require.NoError(t, err, distro)
				assert.Equal(t, want.Hash(), got.Hash(), "%s %s", distro, name)
				assert.Equal(t, want.Constants, got.Constants, "%s %s", distro, name)
				assert.True(t, want.Zero().Equal(got.Zero()), "%s %s", distro, name)
			}
		}
	}
}
