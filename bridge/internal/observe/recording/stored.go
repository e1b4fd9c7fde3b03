package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// State is stored as JSON, by the json tags of its fields. One with no tag is an error, so none can
// be forgotten. encoding/json alone would lose what makes a replay exact: NaN, the kinds of a
// blackboard's numbers, and which messages are one and the same. A field that is missing reads
// as zero, and one that is unknown is an error.

type document struct {
	Value    json.RawMessage `json:"value"`
	Messages []storedMessage `json:"messages,omitempty"`
}

type storedMessage struct {
	Type    string `json:"type"`
	Payload []byte `json:"payload"`
}

// storedValue is an executive.Value. At most one of its fields is set.
type storedValue struct {
	Int     *int64                      `json:"Int"`
	Uint    *uint64                     `json:"Uint"`
	Float   *float64                    `json:"Float"`
	Text    *[]byte                     `json:"Text"`
	Message *msgs.Message               `json:"Message"`
	List    *[]executive.Value          `json:"List"`
	Record  *map[string]executive.Value `json:"Record"`
}

func storeValue(v executive.Value) (s storedValue) {
	switch v.Kind() {
	case executive.KindInt:
		n, _ := v.Int()
		s.Int = &n
	case executive.KindUint:
		n, _ := v.Uint()
		s.Uint = &n
	case executive.KindFloat:
		x, _ := v.Float()
		s.Float = &x
	case executive.KindString:
		text, _ := v.Text()
		s.Text = new([]byte(text))
	case executive.KindList:
		list, _ := v.List()
		s.List = new(make([]executive.Value, list.Len()))
		for i := range *s.List {
			(*s.List)[i] = list.Index(i)
		}
	case executive.KindRecord:
		if s.Message, _ = values.Message(v); s.Message == nil {
			record, _ := v.Record()
			s.Record = &map[string]executive.Value{}
			for _, name := range record.Names() {
				(*s.Record)[name], _ = record.Field(name)
			}
		}
	}
	return s
}

func (s storedValue) value() executive.Value {
	switch {
	case s.Int != nil:
		return executive.Int(*s.Int)
	case s.Uint != nil:
		return executive.Uint(*s.Uint)
	case s.Float != nil:
		return executive.Float(*s.Float)
	case s.Text != nil:
		return executive.String(string(*s.Text))
	case s.Message != nil:
		return values.Of(s.Message)
	case s.List != nil:
		return executive.NewList(*s.List...)
	case s.Record != nil:
		return executive.NewRecord(*s.Record)
	}
	return executive.Value{}
}

type marshaler struct {
	document
	numbers map[*msgs.Message]int
	err     error
}

func store(v any) (stored document, err error) {
	m := marshaler{numbers: map[*msgs.Message]int{}}
	m.Value, err = json.Marshal(m.plain(reflect.ValueOf(v)))
	return m.document, errors.Join(m.err, err)
}

func marshal(v any) ([]byte, error) {
	stored, err := store(v)
	if err != nil {
		return nil, err
	}
	return json.Marshal(stored)
}

func (m *marshaler) plain(v reflect.Value) any {
	switch special := v.Interface().(type) {
	case *msgs.Message:
		if _, known := m.numbers[special]; !known {
			m.numbers[special] = len(m.Messages)
			m.Messages = append(m.Messages, storedMessage{special.Type().Name, special.Encode()})
		}
		return m.numbers[special]
	case *core.Tree:
		return special.Program.Tree()
	case executive.Value:
		return m.plain(reflect.ValueOf(storeValue(special)))
	case []byte:
		return append([]byte{}, special...)
	}
	switch {
	case v.Kind() == reflect.Bool, v.Kind() == reflect.String, v.CanInt(), v.CanUint():
		return v.Interface()
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case v.Kind() == reflect.Pointer:
		return m.plain(v.Elem())
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = m.plain(v.Index(i))
		}
		return items
	case v.Kind() == reflect.Map:
		entries, keys := map[string]any{}, v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			entries[key.String()] = m.plain(v.MapIndex(key))
		}
		return entries
	case v.Kind() == reflect.Struct:
		return m.fields(v)
	}
	m.err = fmt.Errorf("a %v cannot be stored", v.Type())
	return nil
}

func (m *marshaler) fields(v reflect.Value) map[string]any {
	fields := map[string]any{}
	for name, value := range storedFields(v) {
		if name == "" {
			m.err = fmt.Errorf("a %v cannot be stored: a field of it has no json tag", v.Type())
		} else if !value.IsZero() {
			fields[name] = m.plain(value)
		}
	}
	return fields
}

type unmarshaler struct {
	types    *decoder
	messages []*msgs.Message
}

func unmarshal(data []byte, into any, types *decoder) error {
	var stored document
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	return stored.load(into, types)
}

func (d document) load(into any, types *decoder) error {
	u := unmarshaler{types: types}
	for _, m := range d.Messages {
		message, err := types.decode(m.Type, m.Payload)
		if err != nil {
			return err
		}
		u.messages = append(u.messages, message)
	}
	return u.fill(reflect.ValueOf(into).Elem(), d.Value, 0)
}

// maxNesting keeps the repeated parsing of inner values cheap. YAML that we read nests half as deep.
const maxNesting = 400

func (u *unmarshaler) fill(v reflect.Value, data json.RawMessage, depth int) (err error) {
	if depth++; depth > maxNesting {
		return errors.New("a value is nested too deeply")
	}
	switch into := v.Addr().Interface().(type) {
	case **msgs.Message:
		number, err := strconv.Atoi(string(data))
		if err != nil || number < 0 || number >= len(u.messages) {
			return fmt.Errorf("there is no message %.20s", data)
		}
		*into = u.messages[number]
		return nil
	case **core.Tree:
		var id string
		if err := json.Unmarshal(data, &id); err != nil {
			return err
		}
		*into, err = u.types.tree(id)
		return err
	case *executive.Value:
		var stored storedValue
		err = u.fill(reflect.ValueOf(&stored).Elem(), data, depth)
		*into = stored.value()
		return err
	case *[]byte:
		return json.Unmarshal(data, into)
	}
	switch v.Kind() {
	case reflect.Float64:
		x, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
		v.SetFloat(x)
		return err
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return u.fill(v.Elem(), data, depth)
	case reflect.Slice, reflect.Array:
		var items []json.RawMessage
		err = json.Unmarshal(data, &items)
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		} else if len(items) != v.Len() {
			return fmt.Errorf("a list has %d items, and must have %d", len(items), v.Len())
		}
		for i := 0; i < len(items) && err == nil; i++ {
			err = u.fill(v.Index(i), items[i], depth)
		}
		return err
	case reflect.Map, reflect.Struct:
		return u.fillByName(v, data, depth)
	}
	return json.Unmarshal(data, v.Addr().Interface())
}

func (u *unmarshaler) fillByName(v reflect.Value, data json.RawMessage, depth int) error {
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil {
		return err
	}
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		var part reflect.Value
		if v.Kind() == reflect.Map {
			part = reflect.New(v.Type().Elem()).Elem()
		} else {
			part = storedField(v, name)
		}
		if !part.IsValid() {
			return fmt.Errorf("there is no field %.40q", name)
		}
		if err := u.fill(part, entries[name], depth); err != nil {
			return err
		}
		if v.Kind() == reflect.Map {
			v.SetMapIndex(reflect.ValueOf(name), part)
		}
	}
	return nil
}

// printable makes a text fit a ROS string.
func printable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
