package navigator

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/internal/files"
)

// maxTreeSize is the engine's own limit.
const maxTreeSize = 16 << 20

// treeLibrary finds the trees that goals and parameters name. It may be used on any goroutine.
type treeLibrary struct {
	options executive.LoadOptions
	// folders are bt_search_directories.
	folders []string
}

// treeDocument is a document with the files that it was read from, which may change before they are recorded.
type treeDocument struct {
	*executive.Document
	files *core.TreeFiles
}

// read loads one file, with what it includes. That file's text is given in place of the disk's, unless it is nil.
func (l treeLibrary) read(name string, text []byte) (*treeDocument, error) {
	read, options := &core.TreeFiles{Main: name, Texts: map[string][]byte{}}, l.options
	options.ReadFile = func(path string) (data []byte, err error) {
		switch {
		case text != nil && path == name:
			data = text
		case l.options.ReadFile != nil:
			data, err = l.options.ReadFile(path)
		default:
			data, err = files.ReadLimited(path, maxTreeSize)
		}
		read.Texts[path] = data
		return data, err
	}
	document, err := executive.Load(name, options)
	if err != nil {
		return nil, err
	}
	read.Packages = document.Packages()
	return &treeDocument{document, read}, nil
}

// load takes a file's path or a tree's ID. Either may use the trees in the folders as subtrees.
func (l treeLibrary) load(name string) (*treeDocument, error) {
	if len(l.folders) == 0 {
		return l.read(name, nil)
	}
	main, all := name, treeSet{}
	_, missing := os.Stat(name)
	if missing == nil || strings.ContainsRune(name, filepath.Separator) || filepath.Ext(name) == ".xml" {
		document, err := l.read(name, nil)
		if err != nil {
			return nil, err
		}
		var hasMain bool
		if main, hasMain = document.MainTree(); !hasMain {
			return document, nil
		}
		all.add(name, document.Document)
	}
	for _, folder := range l.folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", searchFolders, err)
		}
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); filepath.Ext(path) == ".xml" {
				// A file that cannot be read matters only if a tree of it is asked for, and that is reported.
				if document, err := executive.Load(path, l.options); err == nil {
					all.add(path, document)
				}
			}
		}
	}
	if !slices.Contains(all.ids, main) {
		return nil, fmt.Errorf("%q is no file, and no readable file in %s has a tree of that ID", name,
			strings.Join(l.folders, ", "))
	}
	return l.read(searchFolders, all.join(main))
}

// treeSet holds files whose trees all have different IDs.
type treeSet struct{ paths, ids []string }

// add passes over a file with an ID that is taken.
func (s *treeSet) add(path string, document *executive.Document) {
	path, err := filepath.Abs(path)
	if err == nil && !slices.ContainsFunc(document.Trees(), func(id string) bool { return slices.Contains(s.ids, id) }) {
		s.paths, s.ids = append(s.paths, path), append(s.ids, document.Trees()...)
	}
}

// join gives a file that includes them all.
func (s treeSet) join(main string) []byte {
	text := `<root BTCPP_format="4" main_tree_to_execute="` + html.EscapeString(main) + `">`
	for _, path := range s.paths {
		text += `<include path="` + html.EscapeString(path) + `"/>`
	}
	return []byte(text + "</root>")
}
