package recording

import (
	"errors"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/msgs"
)

// Marshal gives an event or a blackboard value in the JSON of a recording.
func Marshal(v any) ([]byte, error) { return marshal(v) }

// UnmarshalRestart reads what Marshal wrote of a core.Restart for a tree.
func UnmarshalRestart(data []byte, tree *core.Tree, types *msgs.Registry) (restart core.Restart, err error) {
	decoder := newDecoder(types)
	decoder.tree = func(string) (*core.Tree, error) { return tree, nil }
	if err = unmarshal(data, &restart, decoder); err == nil && restart.Tree == nil {
		err = errors.New("it names no tree")
	}
	return restart, err
}
