package commands

import (
	"runtime/debug"
	"strings"
)

// describeVersion falls back on the module's version, which is all that go install records.
func describeVersion(release string, info *debug.BuildInfo) string {
	if release != "" {
		return release
	}
	if info == nil || info.Main.Version == "" {
		return "(devel)"
	}
	return strings.TrimPrefix(info.Main.Version, "v")
}
