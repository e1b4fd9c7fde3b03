package view

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// mark is how a node is drawn: its last result, or halted, and two flags.
type mark uint8

const (
	halted = mark(executive.Skipped) + 1
	// fresh is set if the last tick gave the result.
	fresh mark = 8
	// held is set if the last tick passed the node over, and its parent still remembers the result.
	held mark = 16
)

// visit is a node's result or its halt. It has no padding, so that lists of them compare quickly.
type visit struct {
	node   executive.NodeID
	result int32
}

func (v visit) isHalt() bool { return v.result == int32(halted) }

func (v visit) status() executive.Status { return executive.Status(v.result) }

// marker turns the visits of each tick into changes of marks.
// Its work grows with the nodes that are visited or remembered, not with the tree.
type marker struct {
	// visits is all that the tick itself touches. Before is those of the last tick.
	visits, before []visit
	marks, sent    []mark
	// flagged lists the nodes whose mark has a flag, and dirty those whose mark may not have been sent.
	flagged, dirty []executive.NodeID
	isDirty        []bool
}

func (m *marker) observer() executive.Observer {
	return executive.Observer{
		Visited: func(node executive.NodeID, result executive.Status) {
			m.visits = append(m.visits, visit{node, int32(result)})
		},
		Halted: func(node executive.NodeID) { m.visits = append(m.visits, visit{node, int32(halted)}) },
	}
}

// restart forgets all but what the machine holds.
func (m *marker) restart(machine core.MachineView) {
	nodes := machine.Program().Len()
	for node := range m.marks {
		m.put(executive.NodeID(node), 0)
	}
	if more := nodes - len(m.marks); more > 0 {
		m.marks, m.sent = append(m.marks, make([]mark, more)...), append(m.sent, make([]mark, more)...)
		m.isDirty = append(m.isDirty, make([]bool, more)...)
	}
	m.visits, m.before, m.flagged = slices.Grow(m.visits[:0], nodes), slices.Grow(m.before[:0], nodes), nil
	for node := range executive.NodeID(nodes) {
		if status := machine.Status(node); status != executive.Idle {
			m.flagged = append(m.flagged, node)
			m.put(node, mark(status)|held)
		}
	}
}

func (m *marker) put(node executive.NodeID, to mark) {
	m.marks[node] = to
	if !m.isDirty[node] {
		m.isDirty[node], m.dirty = true, append(m.dirty, node)
	}
}

// settle takes in the visits since the last call, and tells whether they differ from those before.
func (m *marker) settle(machine core.MachineView) (differ bool) {
	if len(m.visits) == 0 {
		return false
	}
	differ = !slices.Equal(m.visits, m.before)
	if differ {
		m.flagged = slices.DeleteFunc(m.flagged, func(node executive.NodeID) bool {
			result := m.marks[node] &^ (fresh | held)
			if machine.Status(node) == executive.Idle {
				m.put(node, result)
				return true
			}
			m.put(node, result|held)
			return false
		})
		for _, v := range m.visits {
			if m.marks[v.node]&(fresh|held) == 0 {
				m.flagged = append(m.flagged, v.node)
			}
			m.put(v.node, mark(v.result)|fresh)
		}
	}
	m.visits, m.before = m.before[:0], m.visits
	return differ
}

// addChanges adds the marks that have changed to a frame.
func (m *marker) addChanges(f *frame) {
	for _, node := range m.dirty {
		m.isDirty[node] = false
		if m.marks[node] != m.sent[node] {
			m.sent[node], f.Marks = m.marks[node], append(f.Marks, int32(node), int32(m.marks[node]))
		}
	}
	m.dirty = m.dirty[:0]
}
