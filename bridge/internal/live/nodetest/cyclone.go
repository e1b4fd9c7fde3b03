//go:build cgo && !rcl

package nodetest

const overDDS = true
