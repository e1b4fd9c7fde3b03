// Package rosargs reads the --ros-args part of a command line by rcl's rules.
package rosargs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.uber.org/zap/zapcore"
)

// Args is what a command line means for one node.
type Args struct {
	Name      string
	Namespace string  // absolute; "/" is the root
	Remaps    []Remap // in order; the first match wins
	Params    map[string]Param
	LogLevel  zapcore.Level
	Enclave   string
	// Warnings name each parameter file that has no section for the node.
	Warnings []string

	NoStdoutLogs bool
	NoRosoutLogs bool
}

// Split separates the program's own arguments from ROS's. Each ROS section runs from
// --ros-args to "--" or the end, and keeps those markers, so Parse accepts it as it is.
func Split(argv []string) (own, ros []string) {
	inside := false
	for _, arg := range argv {
		inside = inside || arg == "--ros-args"
		if inside {
			ros = append(ros, arg)
		} else {
			own = append(own, arg)
		}
		inside = inside && arg != "--"
	}
	return own, ros
}

// Parse resolves the ROS sections of argv for the node whose default name is given, and
// reads the parameter files that they name. The error lists every problem, one per line.
func Parse(argv []string, name string) (Args, error) {
	p := parser{args: Args{Name: name, Namespace: "/", Enclave: "/"}}
	_, argv = Split(argv)
	for i := 0; i < len(argv); i++ {
		flag := argv[i]
		if p.readSwitch(flag) {
			continue
		}
		read, form := p.valueFlag(flag)
		switch {
		case read == nil:
			p.problems = append(p.problems, unknownFlag(flag))
		case i+1 == len(argv) || argv[i+1] == "--" || argv[i+1] == "--ros-args":
			p.problems = append(p.problems, fmt.Errorf("--ros-args: %s needs a value (write %s %s)", flag, flag, form))
		default:
			i++
			if err := read(argv[i]); err != nil {
				p.problems = append(p.problems, fmt.Errorf("--ros-args: %s %q: %w (write %s %s)", flag, argv[i], err, flag, form))
			}
		}
	}
	p.resolveNames()
	p.resolveParams()
	p.resolveLogLevel()
	return p.args, errors.Join(p.problems...)
}

// parser gathers the rules first, because which of them apply depends on the final node name.
type parser struct {
	args     Args
	rules    []remapRule
	sections []section
	files    []fileSections
	levels   map[string]zapcore.Level // by logger; "" is the default
	problems []error
}

func (p *parser) readSwitch(flag string) bool {
	switch flag {
	case "--ros-args", "--", "--enable-external-lib-logs", "--disable-external-lib-logs":
	case "--enable-stdout-logs", "--disable-stdout-logs":
		p.args.NoStdoutLogs = flag == "--disable-stdout-logs"
	case "--enable-rosout-logs", "--disable-rosout-logs":
		p.args.NoRosoutLogs = flag == "--disable-rosout-logs"
	default:
		return false
	}
	return true
}

func (p *parser) valueFlag(flag string) (read func(string) error, form string) {
	switch flag {
	case "-r", "--remap":
		return p.readRemap, "[node:]from:=to"
	case "-p", "--param":
		return p.readParam, "[node:]name:=value"
	case "--params-file":
		return p.readParamsFile, "FILE.yaml"
	case "--log-level":
		return p.readLogLevel, "[logger:=]debug|info|warn|error|fatal"
	case "-e", "--enclave":
		return p.readEnclave, "/path"
	case "--log-config-file", "--log-file-name":
		// These configure rcl's external logging library, which Espalier does not use.
		return func(string) error { return nil }, "FILE"
	}
	return nil, ""
}

func unknownFlag(flag string) error {
	hint := "expected -r, -p, --params-file, --log-level or -e; end the ROS arguments with --"
	if strings.Contains(flag, ":=") {
		hint = "put -r before a remapping and -p before a parameter"
	}
	return fmt.Errorf("--ros-args: unknown argument %q (%s)", flag, hint)
}

func (p *parser) readEnclave(path string) error {
	p.args.Enclave = path
	return checkNamespace(path)
}

func (p *parser) readLogLevel(value string) error {
	logger, name, named := strings.Cut(value, ":=")
	if !named {
		logger, name = "", value
	}
	index := slices.Index([]string{"debug", "info", "warn", "error", "fatal", "unset"}, strings.ToLower(name))
	if index < 0 {
		return fmt.Errorf("unknown log level %q", name)
	}
	if p.levels == nil {
		p.levels = map[string]zapcore.Level{}
	}
	levels := []zapcore.Level{zapcore.DebugLevel, zapcore.InfoLevel, zapcore.WarnLevel,
		zapcore.ErrorLevel, zapcore.FatalLevel}
	if index < len(levels) {
		p.levels[logger] = levels[index]
	} else {
		delete(p.levels, logger)
	}
	return nil
}

// resolveLogLevel takes the level of the node's logger, or else of its nearest ancestor.
func (p *parser) resolveLogLevel() {
	logger := LoggerName(p.args.Namespace, p.args.Name)
	for {
		level, set := p.levels[logger]
		if set || logger == "" {
			p.args.LogLevel = level
			return
		}
		logger = logger[:max(0, strings.LastIndex(logger, "."))]
	}
}

// LoggerName is the name that ROS gives a node's logger: /a/b/node logs as a.b.node.
func LoggerName(namespace, name string) string {
	return strings.ReplaceAll(strings.TrimLeft(namespace+"/"+name, "/"), "/", ".")
}
