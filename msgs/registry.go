package msgs

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Options say where a Registry finds definitions. For each interface the
// first place that has it wins: Definitions, AmentPrefixes, Folders, then the
// built-in set.
type Options struct {
	// Distro selects the built-in definitions: those of "humble", "jazzy",
	// "kilted" or "lyrical". Earlier distributions get Humble's, and later ones
	// Lyrical's. With none, and for "iron", they are Jazzy's.
	Distro string
	// Definitions holds the texts of .msg, .srv and .action files, by names
	// such as PACKAGE/msg/NAME.
	Definitions map[string]string
	// AmentPrefixes are the entries of AMENT_PREFIX_PATH. Each holds
	// share/PACKAGE/msg/NAME.msg and the like.
	AmentPrefixes []string
	// Folders each hold PACKAGE/msg/NAME.msg and the like.
	Folders []string
	// ReadFile reads the files under Folders, in place of the file system. For
	// a missing file it returns an error that is fs.ErrNotExist.
	ReadFile func(path string) ([]byte, error)
}

// Registry finds types by name, and reads each definition when it is first
// needed. It is safe for concurrent use.
type Registry struct {
	options Options
	schemas map[string]source // see WithSchema

	mu    sync.Mutex
	types map[string]*Type
}

// NewRegistry returns a registry. It reads nothing yet.
func NewRegistry(options Options) *Registry {
	options.AmentPrefixes, options.Folders = slices.Clone(options.AmentPrefixes), slices.Clone(options.Folders)
	options.Definitions = maps.Clone(options.Definitions)
	return &Registry{options: options, types: map[string]*Type{}}
}

// Builtin returns a registry of the built-in definitions alone.
func Builtin(distro string) *Registry { return NewRegistry(Options{Distro: distro}) }

// Message finds "pkg/msg/Name" or "pkg/Name". It also finds the parts of
// services and actions, such as "pkg/srv/Name_Request" and
// "pkg/action/Name_FeedbackMessage".
func (r *Registry) Message(name string) (*Type, error) {
	_, types, err := r.find(name, "msg", "")
	if err != nil {
		return nil, err
	}
	return types[0], nil
}

// Service finds "pkg/srv/Name" or "pkg/Name". It also finds the services of an
// action, such as "pkg/action/Name_SendGoal".
func (r *Registry) Service(name string) (*Service, error) {
	full, types, err := r.find(name, "srv", "_Request", "_Response")
	if err != nil {
		return nil, err
	}
	return &Service{Name: full, Request: types[0], Response: types[1]}, nil
}

// Action finds "pkg/action/Name" or "pkg/Name".
func (r *Registry) Action(name string) (*Action, error) {
	full, types, err := r.find(name, "action", "_Goal", "_Result", "_Feedback", "_FeedbackMessage",
		"_SendGoal_Request", "_SendGoal_Response", "_GetResult_Request", "_GetResult_Response")
	if err != nil {
		return nil, err
	}
	return &Action{
		Name: full, Goal: types[0], Result: types[1], Feedback: types[2], FeedbackMessage: types[3],
		SendGoal:  &Service{Name: full + "_SendGoal", Request: types[4], Response: types[5]},
		GetResult: &Service{Name: full + "_GetResult", Request: types[6], Response: types[7]},
	}, nil
}

// find resolves the message types that a name has with each suffix.
func (r *Registry) find(name, folder string, suffixes ...string) (string, []*Type, error) {
	full, fault := fullName(name, folder)
	if fault != nil {
		fault.Hint = r.suggest("/"+folder+"/"+name, fault.Hint)
		return "", nil, fault
	}
	if _, actual, _ := splitName(full); actual != folder && interfaceOf(full) == full {
		return "", nil, &Error{
			Cause: fmt.Sprintf("%s names %s, not %s", full, describeFolder(actual), describeFolder(folder)),
			Hint:  fmt.Sprintf("write PACKAGE/%s/NAME", folder),
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	run := newResolver(r)
	types := make([]*Type, len(suffixes))
	for i, suffix := range suffixes {
		types[i] = run.resolve(full+suffix, reference{written: full})
	}
	return full, types, join(run.faults)
}
