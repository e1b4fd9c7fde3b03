package executive

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
	"github.com/espalier-bt/espalier/internal/files"
)

// LoadOptions says where files come from. The zero value reads the disk.
type LoadOptions struct {
	// ReadFile replaces the disk, as for embedded or recorded trees.
	ReadFile func(path string) ([]byte, error)
	// FindPackage gives the share folder for <include ros_pkg="...">. By default
	// it is looked for under AMENT_PREFIX_PATH.
	FindPackage func(name string) (string, error)
}

// Load reads a tree file or a Groot2 project, with all that it includes. Its
// error is a Diagnostics.
func Load(path string, options LoadOptions) (*Document, error) {
	if options.ReadFile == nil {
		options.ReadFile = readLimited
	}
	if options.FindPackage == nil {
		options.FindPackage = PackagesUnder(filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")))
	}
	l := &loader{options: options, loaded: map[string]bool{}, doc: &Document{
		trees:  map[string]*xmltree.Element{},
		models: map[string]Model{},
	}}
	if root := l.file(filepath.Clean(path), nil); root != nil {
		l.doc.root = root
		l.doc.main = cmp.Or(root.Get("main_tree_to_execute"), l.doc.main)
	}
	if err := l.list.Err(); err != nil {
		return nil, err
	}
	l.doc.findCalls()
	l.doc.warnings, l.doc.declared = l.list, sync.OnceValue(l.doc.findDeclared)
	return l.doc, nil
}

// Parse loads a document from text. Its includes are read from the disk, relative to name.
func Parse(name, text string) (*Document, error) {
	return Load(name, LoadOptions{ReadFile: func(path string) ([]byte, error) {
		if path == filepath.Clean(name) {
			return []byte(text), nil
		}
		return readLimited(path)
	}})
}

func readLimited(path string) ([]byte, error) { return files.ReadLimited(path, maxFileBytes) }

// PackagesUnder makes a LoadOptions.FindPackage that looks under these install prefixes, in order.
func PackagesUnder(prefixes []string) func(name string) (string, error) {
	return func(name string) (string, error) {
		for _, prefix := range prefixes {
			share := filepath.Join(prefix, "share", name)
			if info, err := os.Stat(share); prefix != "" && err == nil && info.IsDir() {
				return share, nil
			}
		}
		return "", errors.New("it is not under AMENT_PREFIX_PATH")
	}
}

type loader struct {
	report
	options LoadOptions
	doc     *Document
	loaded  map[string]bool
	// including is the chain of files being read.
	including []string
	bytes     int
}

// file loads one file and returns its top element. The include is nil for the first file.
func (l *loader) file(path string, include *xmltree.Element) *xmltree.Element {
	if first := slices.Index(l.including, path); first >= 0 {
		l.errorf(include, "remove one of the includes", "files include each other: %s -> %s",
			strings.Join(l.including[first:], " -> "), path)
		return nil
	}
	if l.loaded[path] || l.full() || l.bytes > maxTotalBytes {
		return nil
	}
	l.loaded[path] = true
	data, err := l.read(path)
	switch {
	case err != nil && include == nil:
		l.add(Diagnostic{
			File: path, Message: "cannot read the file: " + err.Error(), Hint: "give the path of a tree's XML file",
		})
		return nil
	case err != nil:
		l.errorf(include, "a path is relative to the file that includes it", "cannot include %s: %v", path, err)
		return nil
	}
	l.doc.files = append(l.doc.files, path)
	parsed, malformed := xmltree.Parse(path, data)
	if malformed != nil {
		l.add(diagnose(path, malformed.Position, false, malformed.Hint, "%s", malformed.Message))
		return nil
	}
	for _, c := range parsed.Comments {
		at, next := Position{path, int(c.Line), int(c.Column)}, Position{path, int(c.Next.Line), int(c.Next.Column)}
		l.doc.comments = append(l.doc.comments, Comment{at, c.Text, next})
	}
	l.including = append(l.including, path)
	l.contents(parsed)
	l.including = l.including[:len(l.including)-1]
	return parsed.Root
}

func (l *loader) read(path string) ([]byte, error) {
	if len(l.loaded) > maxFiles {
		return nil, fmt.Errorf("there are more than %d files", maxFiles)
	}
	data, err := l.options.ReadFile(path)
	l.bytes += len(data)
	var withPath *fs.PathError
	switch {
	case errors.As(err, &withPath):
		return nil, withPath.Err
	case len(data) > maxFileBytes:
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	case l.bytes > maxTotalBytes:
		return nil, fmt.Errorf("the files are larger than %d MiB together", maxTotalBytes>>20)
	}
	return data, err
}

// contents takes the includes first, so that the including file's trees and models win.
func (l *loader) contents(file *xmltree.File) {
	root := file.Root
	if root.Name != "root" {
		l.errorf(root, `wrap the trees in <root BTCPP_format="4">`, "the top element is <%s>, not <root>", root.Name)
		return
	}
	l.upgrade(file)
	for _, e := range root.Children {
		if e.Name == "include" {
			l.include(e)
		}
	}
	for _, e := range root.Children {
		switch e.Name {
		case "BehaviorTree":
			l.tree(e)
		case "TreeNodesModel":
			for _, model := range e.Children {
				l.model(model)
			}
		}
	}
}

func (l *loader) include(e *xmltree.Element) {
	path, folder := e.Get("path"), filepath.Dir(e.File)
	if path == "" {
		l.errorf(e, `write <include path="other.xml"/>`, "<include> has no path")
		return
	}
	if filepath.IsAbs(path) {
		folder = ""
	} else if name := e.Get("ros_pkg"); name != "" {
		var err error
		if folder, err = l.options.FindPackage(name); err != nil {
			l.errorf(e, "source the workspace that installs it", "cannot find the package %q: %v", name, err)
			return
		}
		if l.doc.packages == nil {
			l.doc.packages = map[string]string{}
		}
		l.doc.packages[name] = folder
	}
	if root := l.file(filepath.Join(folder, path), e); root != nil {
		l.doc.main = cmp.Or(l.doc.main, root.Get("main_tree_to_execute"))
	}
}

func (l *loader) tree(e *xmltree.Element) {
	id := e.Get("ID")
	earlier := l.doc.trees[id]
	l.doc.trees[id] = e
	switch {
	case earlier == nil:
		l.doc.treeIDs = append(l.doc.treeIDs, id)
	case id == "":
		l.errorf(e, `write <BehaviorTree ID="Name">`, "more than one tree has no ID")
	default:
		l.warnf(e, "rename one of them", "the tree %q replaces the one at %s:%d", id, earlier.File, earlier.Line)
	}
}
