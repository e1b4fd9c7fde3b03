package memory_test

import (
	"testing"

	"github.com/espalier-bt/espalier/bridge/internal/transports/contract"
	"github.com/espalier-bt/espalier/bridge/internal/transports/memory"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func TestContract(t *testing.T) {
	graph := memory.NewGraph()
	open := func(_ *testing.T, name string) transport.Transport { return graph.Open("/" + name) }
	contract.Run(t, open)
	contract.RunOwnHistory(t, open)
}
