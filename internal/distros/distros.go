// Package distros names the ROS 2 distributions whose definitions and Nav2 nodes are built in.
package distros

import (
	"fmt"
	"slices"
	"strings"
)

// Distro is a distribution that is built in. Later ones are greater.
type Distro uint8

// To add one, give it a row in known, and a folder in msgs/builtin.
const (
	Humble Distro = iota
	Jazzy
	Kilted
	Lyrical
	Newest = Lyrical
)

type row struct {
	name string
	uses Distro
}

var known = []row{
	{"dashing", Humble}, {"eloquent", Humble}, {"foxy", Humble}, {"galactic", Humble}, {"humble", Humble},
	{"iron", Jazzy}, {"jazzy", Jazzy}, {"kilted", Kilted}, {"lyrical", Lyrical}, {"rolling", Newest},
}

// String is the name as in ROS_DISTRO.
func (d Distro) String() string { return [...]string{"humble", "jazzy", "kilted", "lyrical"}[d] }

// Title is the name in a sentence.
func (d Distro) Title() string { return strings.ToUpper(d.String()[:1]) + d.String()[1:] }

// Names lists the distributions that have been heard of, oldest first.
func Names() (names []string) {
	for _, r := range known {
		names = append(names, r.name)
	}
	return names
}

func plain(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Of gives the built-in distribution that stands for a name: Jazzy for none, and the newest for an unknown one.
func Of(name string) Distro {
	if plain(name) == "" {
		return Jazzy
	}
	if i := slices.IndexFunc(known, func(r row) bool { return r.name == plain(name) }); i >= 0 {
		return known[i].uses
	}
	return Newest
}

// Guess says which distribution stands for a name that is not built in. For any other it is empty.
func Guess(name string) string {
	used := Of(name)
	if plain(name) == "" || plain(name) == used.String() {
		return ""
	}
	return fmt.Sprintf("the distribution %.40q is not built in: using %s's Nav2 nodes, and its definitions "+
		"where none are installed", name, used.Title())
}
