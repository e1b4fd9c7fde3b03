package values

import "github.com/espalier-bt/espalier/executive"

// Same is Value.Equal, but quick for messages, which are compared on every tick.
func Same(a, b executive.Value) bool {
	if m, ok := Message(a); ok {
		if n, ok := Message(b); ok {
			return m.Equal(n)
		}
	}
	first, isList := a.List()
	second, bothLists := b.List()
	if !isList || !bothLists {
		return a.Equal(b)
	}
	same := first.Len() == second.Len()
	for i := 0; same && i < first.Len(); i++ {
		same = Same(first.Index(i), second.Index(i))
	}
	return same
}
