package mission

import (
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// maxFilledLength is well above the beams of any planar laser.
const maxFilledLength = 10_000

// filledList is an array that is written as {length: 180, fill: 5, 90: 0.5}. It is no larger than that text.
type filledList struct {
	length int
	fill   executive.Value
	others map[int]executive.Value
}

func (l *filledList) Len() int { return l.length }

func (l *filledList) Index(i int) executive.Value {
	if item, ok := l.others[i]; ok {
		return item
	}
	return l.fill
}

// takesFill leaves out arrays of text and messages, with which a short file could ask for a huge message.
func takesFill(field msgs.Field) bool {
	return field.Shape != msgs.Scalar && field.Type == nil && !field.Kind.IsText()
}

func readFilled(n yamlfile.Node, field msgs.Field) Template {
	list := &filledList{others: map[int]executive.Value{}}
	if !n.Has("length") || !n.Has("fill") {
		n.Errorf("write a list, or its length and its items as in {length: 180, fill: 5, 90: 0.5}",
			"%s is a %s, not a mapping", field.Name, field.TypeName())
		return Template{Field: field}
	}
	entries := n.Entries()
	for _, entry := range entries {
		if entry.Name == "length" {
			list.length = entry.Value.Int(maxFilledLength, 0, maxFilledLength)
			checkLength(entry.Value, field, list.length)
		}
	}
	var parts []string
	for _, entry := range entries {
		text, isScalar := entry.Value.Scalar()
		parts = append(parts, entry.Name+": "+text)
		if !isScalar || entry.Name == "length" {
			continue
		}
		item := readTemplate(entry.Value, field.Element())
		index, err := strconv.Atoi(entry.Name)
		switch {
		case item.Key.Value != "":
			entry.Value.Errorf("write the value itself, or the whole list", "an array with a fill cannot read a key")
		case entry.Name == "fill":
			list.fill = item.Literal
		case err != nil || index < 0 || index >= list.length:
			entry.Key.Errorf("count from 0", "%q is no index in a list of %d", entry.Name, list.length)
		default:
			list.others[index] = item.Literal
		}
	}
	return Template{Field: field, Literal: executive.ListValue(list), Written: "{" + strings.Join(parts, ", ") + "}"}
}
