//go:build rcl

package rcl

/*
#include "shim.h"

static void *call_getter(void *getter) { return ((void *(*)(void))getter)(); }
*/
import "C"

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unsafe"
)

// The package's name becomes part of a library's, so it must never hold a path.
var typeName = regexp.MustCompile(`^([a-z][a-z0-9_]*)/(msg|srv|action)/\w+$`)

// installedType finds the generated code of one interface.
type installedType struct {
	name, pkg, distro string
}

func (n *node) installed(name string) (installedType, error) {
	parts := typeName.FindStringSubmatch(name)
	if parts == nil {
		return installedType{}, fmt.Errorf("%q is not a type name such as std_msgs/msg/Bool", name)
	}
	return installedType{name: name, pkg: parts[1], distro: n.distro}, nil
}

func (t installedType) symbol(generator, prefix, suffix string) (unsafe.Pointer, error) {
	library := C.CString("lib" + t.pkg + "__" + generator + ".so")
	defer C.free(unsafe.Pointer(library))
	symbol := C.CString(prefix + strings.ReplaceAll(t.name, "/", "__") + suffix)
	defer C.free(unsafe.Pointer(symbol))
	var reason *C.char
	if found := C.shim_symbol(library, symbol, &reason); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf(
		"no type support for %s: install or update the package %s (apt install ros-%s-%s, or build it with colcon) and "+
			"source its setup file (%w)",
		t.name, t.pkg, cmp.Or(t.distro, "$ROS_DISTRO"), strings.ReplaceAll(t.pkg, "_", "-"), failure(reason))
}

// support gives the handle of a "message" or a "service".
func (t installedType) support(kind, suffix string) (unsafe.Pointer, error) {
	getter, err := t.symbol("rosidl_typesupport_c", "rosidl_typesupport_c__get_"+kind+"_type_support_handle__", suffix)
	if err != nil {
		return nil, err
	}
	return C.call_getter(getter), nil
}

// part describes a service's _Request or _Response.
func (t installedType) part(suffix string) (m C.shim_message, err error) {
	if m.support, err = t.support("message", suffix); err != nil {
		return m, err
	}
	if m.create, err = t.symbol("rosidl_generator_c", "", suffix+"__create"); err != nil {
		return m, err
	}
	m.destroy, err = t.symbol("rosidl_generator_c", "", suffix+"__destroy")
	return m, err
}

func (n *node) messageSupport(name string) (unsafe.Pointer, error) {
	t, err := n.installed(name)
	if err != nil {
		return nil, err
	}
	return t.support("message", "")
}

func (n *node) serviceSupport(name string) (service unsafe.Pointer, request, reply C.shim_message, err error) {
	t, err := n.installed(name)
	if err == nil {
		service, err = t.support("service", "")
	}
	if err == nil {
		request, err = t.part("_Request")
	}
	if err == nil {
		reply, err = t.part("_Response")
	}
	return service, request, reply, err
}
