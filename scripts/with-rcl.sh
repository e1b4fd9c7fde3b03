#!/bin/sh
# Runs a command with the cgo flags for the sourced ROS 2 install, which has no
# pkg-config files. For example: scripts/with-rcl.sh go test -tags rcl ./bridge/...
# shellcheck disable=SC2089,SC2090 # The quotes in the flags are for Go, which splits them itself.
set -eu

# Every package whose headers rcl's include, on Humble or on Jazzy.
packages='builtin_interfaces rcl rcl_interfaces rcl_logging_interface
rcl_yaml_param_parser rcutils rmw rmw_implementation rosidl_dynamic_typesupport
rosidl_runtime_c rosidl_typesupport_interface service_msgs type_description_interfaces'

# Prints the first prefix that holds a package, as overlays come before underlays.
prefix_of() (
	IFS=:
	for prefix in ${AMENT_PREFIX_PATH:-}; do
		if [ -e "$prefix/share/ament_index/resource_index/packages/$1" ]; then
			echo "$prefix"
			return
		fi
	done
)

if [ -z "$(prefix_of rcl)" ]; then
	echo "rcl is not in AMENT_PREFIX_PATH: source ROS 2 first, as in '. /opt/ros/jazzy/setup.sh'" >&2
	exit 2
fi

for package in $packages; do
	prefix=$(prefix_of "$package")
	[ -n "$prefix" ] || continue
	CGO_CPPFLAGS="${CGO_CPPFLAGS:-} '-I$prefix/include/$package'"
	case "${CGO_LDFLAGS:-}" in
	*"'-L$prefix/lib'"*) ;;
	*) CGO_LDFLAGS="${CGO_LDFLAGS:-} '-L$prefix/lib'" ;;
	esac
done

export CGO_ENABLED=1 CGO_CPPFLAGS CGO_LDFLAGS
exec "$@"
