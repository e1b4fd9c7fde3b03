package msgs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// colcon generates type support from msg/, and the node encodes by the built-in copy.
func TestOwnInterfacesMatchTheirBuiltinCopies(t *testing.T) {
	files, err := filepath.Glob("../msg/*.msg")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		name := "espalier/msg/" + strings.TrimSuffix(filepath.Base(file), ".msg")
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, distro := range []string{"humble", "jazzy"} {
			registry, err := Builtin(distro).WithSchema(name, string(text))
			require.NoError(t, err)
			packaged, err := registry.Message(name)
			require.NoError(t, err)
			copied, err := Builtin(distro).Message(name)
			require.NoError(t, err)
			assert.Equal(t, packaged.Hash(), copied.Hash(), name)
			assert.Equal(t, packaged.Constants, copied.Constants, name)
			assert.Equal(t, packaged.Zero().String(), copied.Zero().String(), name)
		}
	}
}
