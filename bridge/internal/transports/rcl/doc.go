// Package rcl is the transport on librcl, for a machine with ROS 2 installed.
// It runs on whichever RMW that install selects, and loads each type's support
// libraries at run time, so a new type needs its package but no rebuild.
//
// It builds only with the rcl tag. scripts/with-rcl.sh finds the headers and
// libraries of the sourced distribution:
//
//	scripts/with-rcl.sh go test -tags rcl ./bridge/...
//
// With no ROS installed, go vet -tags rcl,vetonly checks its Go code and not its C.
package rcl
