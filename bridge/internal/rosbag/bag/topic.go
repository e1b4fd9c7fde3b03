package bag

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/espalier-bt/espalier/msgs"
)

// Topic is a stream of messages of one type.
type Topic struct {
	Name string // as recorded; old bags may lack the leading slash
	Type string // as recorded: "pkg/msg/Name", or "pkg/Name" in old bags
	// Format is the serialization of the messages: "cdr" in ROS 2.
	Format string
	// Definition is the type as the bag embeds it, in DefinitionEncoding:
	// "ros2msg", "ros2idl", or neither where the bag has none.
	Definition, DefinitionEncoding string
	Hash                           string // RIHS01, where the bag has it
	// TransientLocal is whether a publisher latched its messages.
	TransientLocal bool
}

// NewTopic describes a topic to write.
func NewTopic(name string, t *msgs.Type) Topic {
	return Topic{
		Name: name, Type: t.Name, Format: "cdr", Definition: t.Schema(), DefinitionEncoding: "ros2msg", Hash: t.Hash(),
	}
}

// HasDefinition reports whether the bag embeds the type in a form that can be
// given to [msgs.Registry.WithSchema].
func (t *Topic) HasDefinition() bool {
	return t.DefinitionEncoding == "ros2msg" && strings.TrimSpace(t.Definition) != ""
}

// Resolve returns the type that decodes the topic's messages: the one embedded
// in the bag, or else the registry's if that does not contradict the bag's hash.
func (t *Topic) Resolve(registry *msgs.Registry) (*msgs.Type, error) {
	typ, err := t.resolve(registry)
	if err != nil {
		return nil, fmt.Errorf("topic %s: %w", t.Name, err)
	}
	return typ, nil
}

func (t *Topic) resolve(registry *msgs.Registry) (*msgs.Type, error) {
	if t.Format != "cdr" {
		return nil, fmt.Errorf("its messages are serialized as %q, and only ROS 2's \"cdr\" can be read", t.Format)
	}
	if !t.HasDefinition() {
		typ, err := registry.Message(t.Type)
		if err == nil && strings.HasPrefix(t.Hash, "RIHS01_") && t.Hash != typ.Hash() {
			return nil, fmt.Errorf("it was recorded with another definition of %s (put the robot's in an interfaces folder)",
				t.Type)
		}
		if err != nil && t.DefinitionEncoding == "ros2idl" {
			return nil, fmt.Errorf("the bag defines %s in IDL, which cannot be read: %w", t.Type, err)
		}
		// A type with no fields has an empty definition, as has a missing one.
		if err == nil || t.DefinitionEncoding != "ros2msg" || t.Hash == "" {
			return typ, err
		}
	}
	embedded, err := registry.WithSchema(t.Type, t.Definition)
	if err != nil {
		return nil, err
	}
	return embedded.Message(t.Type)
}

// isTransientLocal reads offered_qos_profiles, which names a durability by
// number up to metadata version 8 and by word from 9 on.
func isTransientLocal(profiles string) bool {
	const maxProfilesSize = 1 << 20
	var offered []struct{ Durability string }
	if len(profiles) > maxProfilesSize || yaml.Unmarshal([]byte(profiles), &offered) != nil {
		return false
	}
	for _, profile := range offered {
		if profile.Durability == "1" || profile.Durability == "transient_local" {
			return true
		}
	}
	return false
}

// offeredProfiles describes one reliable publisher, as metadata version 8 does.
func (t *Topic) offeredProfiles() string {
	const forever = "\n    sec: 9223372036\n    nsec: 854775807"
	durability := 2
	if t.TransientLocal {
		durability = 1
	}
	return fmt.Sprintf("- history: 1\n  depth: 10\n  reliability: 1\n  durability: %d\n  "+
		"deadline:%[2]s\n  lifespan:%[2]s\n"+
		"  liveliness: 1\n  liveliness_lease_duration:%[2]s\n  avoid_ros_namespace_conventions: false", durability, forever)
}
