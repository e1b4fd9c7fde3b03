package mission

import (
	"errors"
	"io/fs"

	"github.com/espalier-bt/espalier/bridge/internal/functions"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// readFunctions gives the problems that lie inside the file of functions.
func (m *Mission) readFunctions(n yamlfile.Node, readFile func(string) ([]byte, error)) executive.Diagnostics {
	name := n.Text()
	if name == "" {
		return nil
	}
	path := m.beside(name)
	source, err := readFile(path)
	if pathErr, isOfPath := errors.AsType[*fs.PathError](err); isOfPath {
		err = pathErr.Err
	}
	if err != nil {
		n.Errorf("the path is relative to the mission file", "cannot read %s: %v", path, err)
		m.Functions.Unreadable = true
		return nil
	}
	var problems executive.Diagnostics
	m.Functions, problems = functions.Load(path, source)
	return problems
}
