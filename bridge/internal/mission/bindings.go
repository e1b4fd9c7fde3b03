package mission

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/msgs"
)

// sections are the parts of a mission file that bind leaves. A reader adds the binding to its list, and describes it.
var sections = []struct {
	key  string
	read func(*Mission, yamlfile.Entry) Leaf
}{
	{"conditions", (*Mission).readCondition},
	{"actions", (*Mission).readAction},
	{"streams", (*Mission).readStream},
	{"services", (*Mission).readService},
	{"publishers", (*Mission).readPublisher},
}

// Bindings are a mission's leaves.
type Bindings struct {
	Conditions []*Condition
	Actions    []*Action
	Streams    []*Stream
	Services   []*Service
	Publishers []*Publisher
	Decorators []*Decorator
	// Leaves describes them all, for code that need not know their kinds.
	Leaves []Leaf
	// Named holds the types that they name.
	Named struct {
		Messages []*msgs.Type
		Services []*msgs.Service
		Actions  []*msgs.Action
	}
}

// Binding is what every kind of leaf has. In a mission with problems, a binding's type may be nil.
type Binding struct {
	// ID is the leaf's name in the tree.
	ID Text
	// Name is the topic, action or service, as written.
	Name  Text
	Ports []Port
}

// Leaf is what a binding of any kind moves between messages and the blackboard.
type Leaf struct {
	Binding
	// Sends is nil if it sends nothing.
	Sends *Template
	// Outputs are the fields that it copies to keys, and Feedback those that it copies while a goal runs.
	Outputs, Feedback []Output
	SuccessWhen       Text
}

// Writes reports whether it copies a field to the key.
func (l Leaf) Writes(key string) bool {
	return slices.ContainsFunc(l.Outputs, func(output Output) bool { return output.Key.Value == key })
}

// Output copies a field of a message to a key.
type Output struct {
	// Path is empty for the whole message.
	Path string
	Key  Text
	// From is the type of the message.
	From *msgs.Type
}

// lookUp finds the type that n names, and adds it to named.
func lookUp[T any](n yamlfile.Node, find func(string) (*T, error), named *[]*T) *T {
	name := n.Text()
	if name == "" {
		return nil
	}
	found, err := find(name)
	if err != nil {
		Blame(n, err)
		return nil
	}
	*named = append(*named, found)
	return found
}

// Blame reports an error from package msgs at the value that led to it.
func Blame(n yamlfile.Node, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			Blame(n, each)
		}
		return
	}
	cause, hint := values.Explain(err)
	n.Errorf(hint, "%s", cause)
}
