// Package config holds the shipped missions, trees and worlds, so that the demos need no files.
package config

import "embed"

// Files has the folders missions, trees, worlds, functions and interfaces.
//
//go:embed missions trees worlds functions interfaces
var Files embed.FS
