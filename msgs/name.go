package msgs

import (
	"fmt"
	"regexp"
	"strings"
)

// Limits on definitions, far above any in use.
const (
	maxNameLength = 255
	maxFileSize   = 1 << 20
	maxTypeSize   = 16 << 20 // of the smallest message of a type
	maxNesting    = 64
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	typeName   = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9_]*)/(?:(msg|srv|action)/)?([A-Za-z][A-Za-z0-9_]*)$`)
)

// fullName turns "pkg/Name" into "pkg/folder/Name". A name that passes holds
// no dot, so it is safe to use as a path.
func fullName(name, folder string) (string, *Error) {
	parts := typeName.FindStringSubmatch(name)
	if parts == nil || len(name) > maxNameLength {
		return "", &Error{
			Cause: fmt.Sprintf("%.80q is not a type name", name),
			Hint:  fmt.Sprintf("write PACKAGE/%s/NAME", folder),
		}
	}
	if parts[2] != "" {
		return name, nil
	}
	return parts[1] + "/" + folder + "/" + parts[3], nil
}

// shortName is how a definition names a message type.
func shortName(full string) string { return strings.Replace(full, "/msg/", "/", 1) }

// splitName takes a full name apart.
func splitName(full string) (pkg, folder, base string) {
	pkg, rest, _ := strings.Cut(full, "/")
	folder, base, _ = strings.Cut(rest, "/")
	return pkg, folder, base
}

// interfaceOf names the interface whose file defines a type: a service or an
// action defines types such as NAME_Request.
func interfaceOf(full string) string {
	pkg, folder, base := splitName(full)
	if folder != "msg" {
		base, _, _ = strings.Cut(base, "_")
	}
	return pkg + "/" + folder + "/" + base
}

func describeFolder(folder string) string {
	switch folder {
	case "srv":
		return "a service"
	case "action":
		return "an action"
	}
	return "a message"
}
