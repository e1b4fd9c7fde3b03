package mission

import "slices"

// Leaf is a binding of any kind.
type Leaf struct {
	Binding
	// Outputs names the keys that it copies fields to.
	Outputs []string
}

// Leaves lists the conditions, actions, streams, services and publishers, in that order.
func (m *Mission) Leaves() (leaves []Leaf) {
	add := func(b Binding, outputs ...[]Output) {
		leaf := Leaf{Binding: b}
		for _, output := range slices.Concat(outputs...) {
			leaf.Outputs = append(leaf.Outputs, output.Key.Value)
		}
		leaves = append(leaves, leaf)
	}
	for _, c := range m.Conditions {
		add(c.Binding, c.Store)
	}
	for _, a := range m.Actions {
		add(a.Binding, a.Feedback, a.Result)
	}
	for _, s := range m.Streams {
		add(s.Binding)
	}
	for _, s := range m.Services {
		add(s.Binding, s.Response)
	}
	for _, p := range m.Publishers {
		add(p.Binding)
	}
	return leaves
}
