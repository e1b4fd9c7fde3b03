package config

import "embed"

// Schemas has schemas/mission.schema.json and schemas/scenario.schema.json.
//
//go:embed schemas
var Schemas embed.FS

// Starter has the folder starter, which espalier init copies.
//
//go:embed starter
var Starter embed.FS
