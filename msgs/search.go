package msgs

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/espalier-bt/espalier/internal/distros"
	"github.com/espalier-bt/espalier/internal/files"
)

// builtin holds one file per package, in which a line such as [msg/Pose]
// starts each interface. Each distribution but Jazzy holds only what differs from its neighbour.
//
//go:embed builtin
var builtin embed.FS

// read finds the text of an interface, or returns fs.ErrNotExist.
func (r *Registry) read(name string) (source, error) {
	if src, ok := r.schemas[name]; ok {
		return src, nil
	}
	if text, ok := r.options.Definitions[name]; ok {
		src := source{file: "definition of " + name}
		if len(text) > maxFileSize {
			return src, fmt.Errorf("it is over %d MiB", maxFileSize>>20)
		}
		src.text = plainLines(text)
		return src, nil
	}
	pkg, folder, _ := splitName(name)
	for i, root := range r.roots() {
		readFile := readLimited
		if i >= len(r.options.AmentPrefixes) && r.options.ReadFile != nil {
			readFile = r.options.ReadFile
		}
		file := filepath.Join(root, name+"."+folder)
		data, err := readFile(file)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			continue
		case err != nil:
			return source{file: file}, err
		case len(data) > maxFileSize:
			return source{file: file}, fmt.Errorf("it is over %d MiB", maxFileSize>>20)
		}
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
		return source{file: file, text: plainLines(string(data))}, err
	}
	for _, layer := range r.layers() {
		if src, ok := builtinPackage(layer, pkg)[name]; ok {
			return src, nil
		}
	}
	return source{}, fs.ErrNotExist
}

// findIDL gives the path of an interface's .idl file, or "".
func (r *Registry) findIDL(name string) string {
	for _, root := range r.roots() {
		path := filepath.Join(root, name+".idl")
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func plainLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func readLimited(path string) ([]byte, error) { return files.ReadLimited(path, maxFileSize) }

// roots lists the folders that hold packages, in order of precedence.
func (r *Registry) roots() []string {
	var roots []string
	for _, prefix := range r.options.AmentPrefixes {
		roots = append(roots, filepath.Join(prefix, "share"))
	}
	return append(roots, r.options.Folders...)
}

// layers lists the folders of builtin, from the distribution's own to Jazzy's.
func (r *Registry) layers() (layers []string) {
	distro := distros.Of(r.options.Distro)
	for ; distro > distros.Jazzy; distro-- {
		layers = append(layers, distro.String())
	}
	return slices.Compact(append(layers, distro.String(), distros.Jazzy.String()))
}

func builtinPackage(layer, pkg string) map[string]source {
	data, err := builtin.ReadFile(path.Join("builtin", layer, pkg+".txt"))
	if err != nil {
		return nil
	}
	sources := map[string]source{}
	for _, section := range strings.Split("\n"+string(data), "\n[")[1:] {
		title, text, _ := strings.Cut(section, "]")
		name := pkg + "/" + title
		sources[name] = source{file: "built-in " + name, offset: -1, text: text}
	}
	return sources
}

// names lists the interfaces that can be found. Those that only a ReadFile
// can reach are left out.
func (r *Registry) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.schemas)), maps.Keys(r.options.Definitions))
	for _, layer := range r.layers() {
		files, _ := builtin.ReadDir(path.Join("builtin", layer)) // embedded, so it is there
		for _, file := range files {
			names = slices.AppendSeq(names, maps.Keys(builtinPackage(layer, strings.TrimSuffix(file.Name(), ".txt"))))
		}
	}
	for _, root := range r.roots() {
		for _, folder := range []string{"msg", "srv", "action"} {
			files, _ := fs.Glob(os.DirFS(root), "*/"+folder+"/*."+folder) // fails only on a bad pattern
			for _, file := range files {
				names = append(names, strings.TrimSuffix(file, "."+folder))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// suggest looks for the right name in another package or folder, and then for
// a misspelling.
func (r *Registry) suggest(full, otherwise string) string {
	names := r.names()
	pkg, _, base := splitName(full)
	var namesakes []string
	for _, name := range names {
		if p, _, b := splitName(name); b == base && p == pkg {
			return fmt.Sprintf("did you mean %q?", name)
		} else if b == base {
			namesakes = append(namesakes, name)
		}
	}
	if len(namesakes) > 0 {
		return didYouMean(full, namesakes, fmt.Sprintf("did you mean %q?", namesakes[0]))
	}
	return didYouMean(full, names, otherwise)
}
