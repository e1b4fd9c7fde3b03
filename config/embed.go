// Package config holds the shipped missions, trees and worlds, so that the demos need no files.
package config

import "embed"

// Files has the folders missions, trees and worlds.
//
//go:embed missions trees worlds
var Files embed.FS
