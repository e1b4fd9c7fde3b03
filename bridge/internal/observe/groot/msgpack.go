package groot

import (
	"bytes"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/espalier-bt/espalier/executive"
)

// pack gives a value as MessagePack, in its shortest form and with sorted keys, as BehaviorTree.CPP sends it.
func pack(v executive.Value) ([]byte, error) {
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.SetSortMapKeys(true)
	encoder.UseCompactInts(true)
	err := encoder.Encode(plain(v))
	return out.Bytes(), err
}

// plain gives a value in Go's own types.
func plain(v executive.Value) any {
	switch v.Kind() {
	case executive.KindInt:
		n, _ := v.Int()
		return n
	case executive.KindUint:
		n, _ := v.Uint()
		return n
	case executive.KindFloat:
		x, _ := v.Float()
		if float64(float32(x)) == x {
			return float32(x)
		}
		return x
	case executive.KindString:
		text, _ := v.Text()
		return validText(text)
	case executive.KindList:
		list, _ := v.List()
		items := make([]any, list.Len())
		for i := range items {
			items[i] = plain(list.Index(i))
		}
		return items
	case executive.KindRecord:
		record, _ := v.Record()
		fields := map[string]any{}
		for _, name := range record.Names() {
			field, _ := record.Field(name)
			fields[validText(name)] = plain(field)
		}
		return fields
	}
	return nil
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
