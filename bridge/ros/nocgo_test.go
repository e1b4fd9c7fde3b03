//go:build !cgo

package ros_test

const hasDDS = false
