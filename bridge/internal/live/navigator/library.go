package navigator

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// load takes a file's path or a tree's ID. Either may use the trees in the folders as subtrees.
func (l treeLibrary) load(name string) (*executive.Document, error) {
	if len(l.folders) == 0 {
		return executive.Load(name, l.options)
	}
	main, all := name, treeSet{}
	_, missing := os.Stat(name)
	if missing == nil || strings.ContainsRune(name, filepath.Separator) || filepath.Ext(name) == ".xml" {
		document, err := executive.Load(name, l.options)
		if err != nil {
			return nil, err
		}
		var hasMain bool
		if main, hasMain = document.MainTree(); !hasMain {
			return document, nil
		}
		all.add(name, document)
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
	return all.join(main, l.options)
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

func (s treeSet) join(main string, options executive.LoadOptions) (*executive.Document, error) {
	text := `<root BTCPP_format="4" main_tree_to_execute="` + html.EscapeString(main) + `">`
	for _, path := range s.paths {
		text += `<include path="` + html.EscapeString(path) + `"/>`
	}
	options.ReadFile = func(path string) ([]byte, error) {
		if path == searchFolders {
			return []byte(text + "</root>"), nil
		}
		return files.ReadLimited(path, maxTreeSize)
	}
	return executive.Load(searchFolders, options)
}
