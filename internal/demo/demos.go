// Package demo runs the shipped missions against the simulated robot, and shows them in a terminal.
package demo

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/espalier-bt/espalier/executive"
)

// Demo is a shipped mission in a shipped world. Both are named without folder or extension.
type Demo struct {
	Name, Summary  string
	Mission, World string
}

// All lists the demos. The first is the default.
func All() []Demo {
	return []Demo{
		{"door", "The door closes on the way. The goal is cancelled, and a retry gets through.", "door", "door"},
		{"door-hazard", "The guard is inside a plain Sequence, so the robot hits the door. Exits 1.", "door-hazard", "door"},
		{"backup", "The primary returns twice. Fallback misses it; ReactiveFallback switches back.", "backup", "backup"},
		{"patrol", "Waypoints, interrupted by a person, the emergency stop and a low battery.", "patrol", "patrol"},
		{"delivery", "A door refuses, then slams. Recoveries run in order, and it notifies once.", "delivery", "delivery"},
		{"creep", "A stream drives on cmd_vel, and stops for a person and the emergency stop.", "creep", "creep"},
		{"nav2", "Nav2's nodes replan round a cart, and recover from a box that blocks the way.", "nav2", "nav2"},
	}
}

// Find looks a demo up by its name.
func Find(name string) (Demo, error) {
	var names []string
	for _, d := range All() {
		if d.Name == name {
			return d, nil
		}
		names = append(names, d.Name)
	}
	return Demo{}, fmt.Errorf("there is no demo %q (%s)", name,
		cmp.Or(executive.Suggest(name, names), "choose from "+strings.Join(names, ", ")))
}
