//go:build cgo

// Package test holds the tests that run Espalier as a process, over real DDS.
package test

import (
	"testing"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
