// Package store keeps a mission's state in a folder, so that it outlasts a loss of power.
// A state is used whole or not at all. docs/formats.md describes the files.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// record is the body of a file while a mission is unfinished. Otherwise that is empty.
type record struct {
	Tree  string `json:"tree"`
	Parts parts  `json:"parts"`
	// Restart is a core.Restart, as a recording has it.
	Restart json.RawMessage `json:"restart"`
}

// Store is one locked folder. One goroutine at a time may use it, but Close may come during a Write.
type Store struct {
	folder *folder
	plan   *plan.Plan
	// body is what Open found, unless there was a problem.
	body    []byte
	problem error

	// parts are those of tree.
	tree  *core.Tree
	parts parts
	// written is the checkpoint that the disk is known to have, or nil, with its leaves in doubt.
	written *core.Checkpoint
	inDoubt []executive.NodeID
}

// Open locks a folder for a mission, and makes it if need be.
func Open(path string, loaded *plan.Plan) (*Store, error) {
	opened, err := openFolder(path)
	if err != nil {
		return nil, fmt.Errorf("cannot keep the mission's state in %s: %w", path, err)
	}
	s := &Store{folder: opened, plan: loaded}
	s.body, s.problem = opened.read(opened.texts)
	return s, nil
}

// Unfinished gives the event that brings back the mission which Open found, or nil if there was none.
func (s *Store) Unfinished() (*core.Restart, error) {
	if s.problem != nil || len(s.body) == 0 {
		return nil, s.problem
	}
	var stored record
	if err := json.Unmarshal(s.body, &stored); err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", err)
	}
	if !slices.Contains(s.plan.Document.Trees(), stored.Tree) {
		return nil, fmt.Errorf("it is of the tree %.80q, which the mission does not have", stored.Tree)
	}
	tree, err := s.plan.Tree(stored.Tree)
	if err == nil {
		err = s.describe(tree.Tree)
	}
	if err != nil {
		return nil, err
	}
	stored.Parts.upgrade(s.plan.Mission)
	if differences := s.parts.differences(stored.Parts); differences != nil {
		return nil, errors.New("it is of another mission: " + strings.Join(differences, ", "))
	}
	restart, err := recording.UnmarshalRestart(stored.Restart, tree.Tree, s.plan.Mission.Types)
	if err == nil {
		// A core that nobody drives shows whether the real one will take it.
		err = core.New(s.plan.Setup(), core.Clock{}).Apply(core.Clock{}, restart)
	}
	if err != nil {
		return nil, fmt.Errorf("it does not fit the mission: %w", err)
	}
	return &restart, nil
}

// SetAside moves what Open found, if anything, to a folder whose path it gives. That holds one state.
func (s *Store) SetAside() (path string, err error) {
	if s.problem == nil && len(s.body) == 0 {
		return "", nil
	}
	s.body, s.problem = nil, nil
	return filepath.Join(s.folder.path, asideFolder), s.folder.setAside()
}

func (s *Store) describe(tree *core.Tree) (err error) {
	if s.tree != tree {
		s.tree = nil
		if s.parts, err = partsOf(s.plan.Mission, tree); err == nil {
			s.tree = tree
		}
	}
	return err
}

// Write replaces the state, and returns once that is on the disk. A nil checkpoint says that no mission is
// unfinished. It gives the bytes that it cost, which are none if the mission would go on alike from the last.
func (s *Store) Write(checkpoint *core.Checkpoint) (cost int, err error) {
	written := s.written
	s.written = nil
	if checkpoint == nil {
		return s.folder.write(nil)
	}
	restart := checkpoint.Restart()
	// A new goal or call need not wait for the comparison.
	if written != nil && slices.Equal(s.inDoubt, restart.Lasting.InDoubt) && alike(written, checkpoint) {
		s.written = written
		return 0, nil
	}
	body, err := s.encode(restart)
	if err == nil {
		cost, err = s.folder.write(body)
	}
	if err == nil {
		s.written, s.inDoubt = checkpoint, restart.Lasting.InDoubt
	}
	return cost, err
}

func alike(a, b *core.Checkpoint) bool {
	first, firstErr := recording.Marshal(a.Timeless())
	second, secondErr := recording.Marshal(b.Timeless())
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

func (s *Store) encode(restart core.Restart) ([]byte, error) {
	encoded, err := recording.Marshal(restart)
	if err := errors.Join(err, s.describe(restart.Tree)); err != nil {
		return nil, err
	}
	return json.Marshal(record{restart.Tree.Program.Tree(), s.parts, encoded})
}

// Close unlocks the folder.
func (s *Store) Close() error { return s.folder.close() }
