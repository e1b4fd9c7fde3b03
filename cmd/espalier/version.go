package main

import (
	"runtime/debug"
	"strings"
)

// release is package.xml's version, which colcon and scripts/dist.sh hand to the linker.
var release string

func version() string {
	info, _ := debug.ReadBuildInfo()
	return describeVersion(release, info)
}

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
