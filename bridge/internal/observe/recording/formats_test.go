package recording

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the lists of names in docs/formats.md")

// outline lists the stored names below a path, with a line for each object.
func outline(path string, t reflect.Type) string {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Array {
		return outline(path+"[]", t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return ""
	}
	line, below := path+":", ""
	for name, field := range storedFields(reflect.New(t).Elem()) {
		line, below = line+" "+name, below+outline(path+"."+name, field.Type())
	}
	return line + "\n" + below
}

func TestTheStoredNamesAreThoseOfTheManual(t *testing.T) {
	lists := map[string]string{
		"setup": outline("setup", reflect.TypeFor[setup]()), "snapshot": outline("snapshot", reflect.TypeFor[storedSnapshot]()),
	}
	for _, name := range slices.Sorted(maps.Keys(eventKinds)) {
		lists["inputs"] += outline(name, reflect.TypeOf(eventKinds[name]))
	}
	for _, kind := range slices.Sorted(maps.Keys(effectKinds)) {
		lists["effects"] += fmt.Sprintln(kind, effectKinds[kind].verb)
	}
	const path = "../../../../docs/formats.md"
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	page := string(written)
	for name, list := range lists {
		opening := "<!-- stored " + name + " -->\n```text\n"
		require.Contains(t, page, opening)
		page = regexp.MustCompile(opening+"[^`]*").ReplaceAllLiteralString(page, opening+list)
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
		return
	}
	assert.Equal(t, string(written), page, "run with -update to add a name; to change a released one, add a version")
}

func TestEveryKindOfEventHasAStoredName(t *testing.T) {
	files, err := filepath.Glob("../../core/*.go")
	require.NoError(t, err)
	var declared, stored []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`func \((?:\w+ )?(\w+)\) apply\(`).FindAllStringSubmatch(string(source), -1) {
			declared = append(declared, match[1])
		}
	}
	for _, kind := range eventKinds {
		stored = append(stored, strings.TrimPrefix(fmt.Sprintf("%T", kind), "core."))
	}
	assert.ElementsMatch(t, declared, stored)
}
