package ros

import (
	"go.uber.org/zap/zapcore"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/rosargs"
)

// Args is what --ros-args says beyond a node's Config.
type Args struct {
	// Params holds bool, int64, float64 and string values, and slices of them.
	Params   map[string]any
	LogLevel zapcore.Level
}

// SplitArgs separates a program's own arguments from those that run from --ros-args to "--" or the end.
func SplitArgs(argv []string) (own, ros []string) { return rosargs.Split(argv) }

// ApplyArgs sets the name, namespace, enclave and remaps from the --ros-args sections of a command line,
// and reads the parameter files that they name. The error lists every problem, one per line.
func (c *Config) ApplyArgs(argv []string) (Args, error) {
	parsed, err := rosargs.Parse(argv, c.Name)
	c.Name = parsed.Name
	if parsed.Enclave != "/" {
		c.Enclave = parsed.Enclave
	}
	if parsed.Namespace != "/" {
		c.Namespace = parsed.Namespace
	}
	for _, remap := range parsed.Remaps {
		c.Remaps = append(c.Remaps, Remap{From: remap.From, To: remap.To})
	}
	args := Args{Params: map[string]any{}, LogLevel: parsed.LogLevel}
	for name, param := range parsed.Params {
		args.Params[name] = param.Value
	}
	return args, err
}
