//go:build cgo && linux

package cyclone

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnnouncementsOfEitherLayoutNameTheirWriters(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for i := range 200 {
		ids := make([]guid, 1+i%7)
		for j := range ids {
			_, _ = random.Read(ids[j][:]) // which cannot fail
		}
		readers, writers := ids[1:1+i%len(ids)], ids[1+i%len(ids):]
		want := map[guid]string{}
		for _, id := range writers {
			want[id] = "/robot/base"
		}
		for _, distro := range []string{"humble", "jazzy"} {
			participant, nodes, ok := readEntitiesInfo(entitiesInfo(distro, ids[0], "/robot", "base", readers, writers))
			require.True(t, ok)
			require.Equal(t, ids[0], participant)
			require.Equal(t, want, nodes)
		}
	}
}

func TestParticipantIsMissedUntilAllItsWritersAreFound(t *testing.T) {
	announcer, stop := guid{1, 15: 1}, guid{1, 15: 2}
	remoteNode := &participant{isROS: true}
	g := graph{writers: map[guid]remote{}, participants: map[prefix]*participant{{1}: remoteNode, {2}: {}}}
	require.True(t, g.missesWriters())
	g.writers[announcer] = remote{}
	require.False(t, g.missesWriters())
	remoteNode.nodes = map[guid]string{stop: "/remote"}
	require.True(t, g.missesWriters())
	g.writers[stop] = remote{}
	require.False(t, g.missesWriters())
}
