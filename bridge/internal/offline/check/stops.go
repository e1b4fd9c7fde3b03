package check

import (
	"fmt"
	"regexp"

	"github.com/espalier-bt/espalier/bridge/internal/mission"
)

// stopName matches the IDs and topics that people give to a stop, but not a bus_stop or IsStopped.
var stopName = regexp.MustCompile(`(?i)emergency|(^|[^a-z]|^is)e_?stop|(safety|protective|soft|hard)_?stop|` +
	`stop_?(button|released|pressed)|kill_?switch|(^|/)stop$`)

func isStop(id, topic string) bool { return stopName.MatchString(id) || stopName.MatchString(topic) }

// checkStops advises sources: all for a stop whose binding has not chosen, and a QoS that hears all.
func (c *checker) checkStops(m *mission.Mission) {
	for _, condition := range m.Conditions {
		id, topic := condition.ID.Value, condition.Name.Value
		if condition.Sources == mission.AllSources && condition.QoS != nil && !condition.QoS.TransientLocal {
			message := fmt.Sprintf("%s follows all publishers, but its qos misses a stop that was latched earlier", id)
			c.add(stopSources, condition.ID.At, message, "remove 'qos', and the subscription adapts to each publisher")
		}
		if condition.Sources != "" || !isStop(id, topic) {
			continue
		}
		message := fmt.Sprintf("%s looks like a stop, and any publisher of %s can release another's", id, topic)
		fix := "add 'sources: all', with a 'when' that is true while the robot may move; " +
			"or 'sources: newest' if that is meant"
		c.add(stopSources, condition.ID.At, message, fix).Note = true
	}
}
