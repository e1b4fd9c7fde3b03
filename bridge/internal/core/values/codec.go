package values

import (
	"bytes"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Codec stores a message on a blackboard as its type's name, a zero byte and its payload.
// One that only encodes needs no decode.
func Codec(decode func(typeName string, payload []byte) (*msgs.Message, error)) executive.Codec {
	return executive.Codec{
		Encode: func(v executive.Value) ([]byte, bool) {
			m, ok := Message(v)
			if !ok {
				return nil, false
			}
			return append([]byte(m.Type().Name+"\x00"), m.Encode()...), true
		},
		Decode: func(data []byte) (executive.Value, error) {
			name, payload, _ := bytes.Cut(data, []byte{0})
			m, err := decode(string(name), payload)
			return Of(m), err
		},
	}
}
