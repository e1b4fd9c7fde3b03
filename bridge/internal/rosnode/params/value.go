package params

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/espalier-bt/espalier/msgs"
)

// valueType is one of the types in rcl_interfaces/msg/ParameterType.
type valueType uint8

const (
	notSet valueType = iota
	boolType
	integerType
	doubleType
	stringType
	byteArrayType
	boolArrayType
	integerArrayType
	doubleArrayType
	stringArrayType
)

func typeOf(value any) valueType {
	switch value.(type) {
	case bool:
		return boolType
	case int64:
		return integerType
	case float64:
		return doubleType
	case string:
		return stringType
	case []byte:
		return byteArrayType
	case []bool:
		return boolArrayType
	case []int64:
		return integerArrayType
	case []float64:
		return doubleArrayType
	case []string:
		return stringArrayType
	}
	return notSet
}

func (t valueType) String() string {
	return [...]string{
		"no value", "a bool", "an integer", "a double", "a string",
		"a byte array", "a bool array", "an integer array", "a double array", "a string array",
	}[t]
}

// field is the member of rcl_interfaces/msg/ParameterValue that holds this type.
func (t valueType) field() string {
	return [...]string{
		"", "bool_value", "integer_value", "double_value", "string_value",
		"byte_array_value", "bool_array_value", "integer_array_value", "double_array_value", "string_array_value",
	}[t]
}

// convert gives value the type of like. Unlike rclcpp it takes 10 for 10.0, which is easily
// mistyped in YAML, and an empty list for any array.
func convert(value, like any) (any, error) {
	from, to := typeOf(value), typeOf(like)
	switch {
	case from == notSet && to == notSet:
		return nil, errors.New("cannot be unset")
	case from == to:
		return value, nil
	case from == integerType && to == doubleType:
		return float64(value.(int64)), nil
	case from == integerArrayType && to == doubleArrayType:
		doubles := []float64{}
		for _, integer := range value.([]int64) {
			doubles = append(doubles, float64(integer))
		}
		return doubles, nil
	case from >= byteArrayType && to >= byteArrayType && reflect.ValueOf(value).Len() == 0:
		return reflect.MakeSlice(reflect.TypeOf(like), 0, 0).Interface(), nil
	case from == notSet:
		return nil, fmt.Errorf("takes %v, and cannot be unset", to)
	}
	return nil, fmt.Errorf("takes %v, but %v is %v", to, value, from)
}

func toFields(value any) map[string]any {
	t := typeOf(value)
	if t == notSet {
		return map[string]any{}
	}
	return map[string]any{"type": uint8(t), t.field(): value}
}

// fromMessage returns nil for a value that is not set, or whose type is unknown.
func fromMessage(m *msgs.Message) any {
	t := valueType(m.Uint("type"))
	if t == notSet || t > stringArrayType {
		return nil
	}
	value, _ := m.Get(t.field())
	return value
}
