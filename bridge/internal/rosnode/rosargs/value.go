package rosargs

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	errNoValue = errors.New(`no value; an empty string is ""`)
	errAlias   = errors.New("ROS does not support YAML aliases; repeat the value")

	// What C's strtol takes in base 0. Go's own syntax would add 0b, 0o and underscores.
	integerPattern = regexp.MustCompile(`^[+-]?(0[xX][0-9a-fA-F]+|[0-9]+)$`)
)

// typedValue types a YAML value as rcl does, which differs from every YAML version.
func typedValue(n *yaml.Node) (any, error) {
	if n.Kind != yaml.SequenceNode {
		return typedScalar(n)
	}
	if len(n.Content) == 0 {
		return []string{}, nil
	}
	first, err := typedScalar(n.Content[0])
	switch first.(type) {
	case bool:
		return typedList[bool](n)
	case int64:
		return typedList[int64](n)
	case float64:
		return typedList[float64](n)
	case string:
		return typedList[string](n)
	}
	return nil, err
}

func typedList[T any](n *yaml.Node) (any, error) {
	list := make([]T, len(n.Content))
	for i, item := range n.Content {
		value, err := typedScalar(item)
		if err != nil {
			return nil, err
		}
		var same bool
		list[i], same = value.(T)
		if !same {
			return nil, fmt.Errorf("%q and %q differ in type, and a list has one; 1 is an integer, 1.0 a "+
				"double and \"1\" a string",
				n.Content[0].Value, item.Value)
		}
	}
	return list, nil
}

func typedScalar(n *yaml.Node) (any, error) {
	switch {
	case n.Kind == yaml.AliasNode:
		return nil, errAlias
	case n.Kind != yaml.ScalarNode:
		return nil, errors.New("a value is a bool, number or string, or a flat list of them; quote it to make it a string")
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0, n.Style&yaml.TaggedStyle != 0 && n.Tag == "!!str":
		return n.Value, nil
	}
	switch n.Value {
	case "":
		return nil, errNoValue
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, nil
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, nil
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), nil
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), nil
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), nil
	}
	if integer, err := strconv.ParseInt(n.Value, 0, 64); err == nil && integerPattern.MatchString(n.Value) {
		return integer, nil
	}
	if double, err := strconv.ParseFloat(n.Value, 64); err == nil && !strings.Contains(n.Value, "_") {
		return double, nil
	}
	return n.Value, nil
}
