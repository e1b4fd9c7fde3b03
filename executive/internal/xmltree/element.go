// Package xmltree reads XML into elements that know their positions.
//
// It is not built on encoding/xml, which refuses what trees are full of: a raw
// < or & in an attribute, as in _skipIf="a && b < 3".
package xmltree

// Limits on one file.
const (
	MaxDepth      = 1024
	MaxElements   = 500_000
	MaxAttributes = 256
)

// Position counts lines and characters from 1.
type Position struct{ Line, Column int32 }

// Error is text that is not XML.
type Error struct {
	Position
	Message, Hint string
}

// Attribute has its entities replaced.
type Attribute struct {
	Position
	Name, Value string
}

// Element is a tag with what it holds.
type Element struct {
	Position
	File       string
	Name       string
	Attributes []Attribute
	Children   []*Element
	// Text is the first run of text that is not blank, trimmed.
	Text string
	// Format3 is set by the loader in a file that may be of that format.
	Format3 bool
}

// Comment is the trimmed text of a comment.
type Comment struct {
	Position
	Text string
	// Next is the element that follows, or zero if a closing tag comes first.
	Next Position
}

// File is a parsed document.
type File struct {
	Root     *Element
	Comments []Comment
}

// Find returns the attribute of that name, or nil.
func (e *Element) Find(name string) *Attribute {
	for i := range e.Attributes {
		if e.Attributes[i].Name == name {
			return &e.Attributes[i]
		}
	}
	return nil
}

// Get returns an attribute's value, which is empty if there is none.
func (e *Element) Get(name string) string {
	if a := e.Find(name); a != nil {
		return a.Value
	}
	return ""
}
