//go:build cgo && linux

package cyclone

import (
	"encoding/binary"
	"fmt"
	"path"
	"sync"

	"github.com/espalier-bt/espalier/msgs"
)

const entitiesInfoSchema = `Gid gid
NodeEntitiesInfo[] nodes
================================================================================
MSG: rmw_dds_common/Gid
uint8[%d] data
================================================================================
MSG: rmw_dds_common/NodeEntitiesInfo
string<=256 namespace
string<=256 name
Gid[] readers
Gid[] writers
`

// entitiesInfoTypes has the layouts from Iron on, and before.
var entitiesInfoTypes = sync.OnceValue(func() (types []*msgs.Type) {
	const name = "rmw_dds_common/msg/ParticipantEntitiesInfo"
	for _, gidSize := range []int{16, 24} {
		registry, err := msgs.Builtin("").WithSchema(name, fmt.Sprintf(entitiesInfoSchema, gidSize))
		if err != nil {
			panic(err)
		}
		t, err := registry.Message(name)
		if err != nil {
			panic(err)
		}
		types = append(types, t)
	}
	return types
})

// readEntitiesInfo returns a participant, and the full name of each of its
// writers' nodes. In the wrong layout a message has no node, or does not decode.
func readEntitiesInfo(payload []byte) (participant guid, nodes map[guid]string, ok bool) {
	for _, t := range entitiesInfoTypes() {
		m, err := t.Decode(payload)
		if err != nil || m.Len("nodes") == 0 {
			continue
		}
		nodes = map[guid]string{}
		for i := range m.Len("nodes") {
			node := fmt.Sprintf("nodes[%d].", i)
			name := path.Join(m.Text(node+"namespace"), m.Text(node+"name"))
			for j := range m.Len(node + "writers") {
				nodes[guid(m.Bytes(fmt.Sprintf("%swriters[%d].data", node, j)))] = name
			}
		}
		return guid(m.Bytes("gid.data")), nodes, true
	}
	return guid{}, nil, false
}

// entitiesInfo encodes an rmw_dds_common/msg/ParticipantEntitiesInfo with one node.
func entitiesInfo(distro string, participant guid, namespace, name string, readers, writers []guid) []byte {
	out := []byte{0, 1, 0, 0}
	count := func(n int) {
		out = append(out, make([]byte, -len(out)&3)...)
		out = binary.LittleEndian.AppendUint32(out, uint32(n))
	}
	gid := func(id guid) {
		out = append(out, id[:]...)
		if beforeIron(distro) {
			out = append(out, make([]byte, 8)...)
		}
	}
	gid(participant)
	count(1)
	for _, text := range []string{namespace, name} {
		count(len(text) + 1)
		out = append(append(out, text...), 0)
	}
	for _, ids := range [][]guid{readers, writers} {
		count(len(ids))
		for _, id := range ids {
			gid(id)
		}
	}
	return out
}
