package scenario

import (
	"fmt"
	"maps"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
)

// shortestPeriod keeps a repeated message from taking all the time there is.
const shortestPeriod = 100 * time.Microsecond

// speaker is a publisher, whose name may be empty, and the first subscription to its topic.
type speaker struct {
	topic     int
	publisher string
}

func (r *reader) readTopicEvent(e *event, n, value yamlfile.Node, keys yamlfile.Mapping) {
	topics, t := r.topics(value, keys.Get("type").Text())
	kind, content := requireSubject(n, "an event on a topic", "message", "is")
	if kind == "" || t == nil {
		return
	}
	from := speaker{topics[0], keys.Get("publisher").Text()}
	e.text = value.Text()
	if from.publisher != "" {
		e.text = from.publisher + " on " + e.text
	}
	if kind == "is" {
		subject(n, "an event on a topic", "is", "every", "age")
		state := content.Choice("silent", "silent", "gone")
		e.text += " is " + state
		e.do = func(r *run) error { return r.silence(from, topics, state == "gone") }
		return
	}
	message, period, age := readFields(content, t), keys.Get("every").Duration(replay.Never), keys.Get("age").Offset(0)
	if period < shortestPeriod {
		keys.Get("every").Errorf("repeat it less often", "every must be at least %v", shortestPeriod)
	}
	e.text += fmt.Sprintf(" says %v", message)
	if period != replay.Never {
		e.text += fmt.Sprintf(" every %v", period)
	}
	if age > 0 {
		e.text += fmt.Sprintf(", read %v after its arrival", age)
	}
	e.do = func(r *run) error {
		r.reopen(topics)
		r.speaking[from] = e
		var publish func()
		publish = func() {
			if r.speaking[from] != e {
				return
			}
			sample, err := values.Build(t, message.value, r.driver.Now.ROS-age)
			r.driver.Fail(err)
			for _, topic := range topics {
				r.driver.Publish(from.publisher, core.Sample{Topic: topic, Message: sample, Age: age})
			}
			r.driver.After(period, publish)
		}
		publish()
		return nil
	}
}

// reopen gives a topic that was gone a publisher.
func (r *run) reopen(topics []int) {
	for _, topic := range topics {
		if r.driver.Topic(topic).Gone {
			r.driver.Apply(core.Publishers{Topic: topic, Count: 1})
		}
	}
}

// silence ends the repeats of a publisher, or of all if none is named, and may take it away.
func (r *run) silence(from speaker, topics []int, gone bool) error {
	if _, spoke := r.speaking[from]; from.publisher != "" && !spoke && !gone {
		return fmt.Errorf("%s has nothing to stop saying (check its spelling)", from.publisher)
	}
	maps.DeleteFunc(r.speaking, func(s speaker, _ *event) bool {
		return s == from || s.topic == from.topic && from.publisher == ""
	})
	if !gone {
		r.reopen(topics)
		return nil
	}
	for _, topic := range topics {
		if from.publisher == "" {
			r.driver.RemovePublishers(topic)
		} else if !r.driver.RemovePublisher(topic, from.publisher) {
			return fmt.Errorf("%s is no publisher of this topic now (one joins with its first message)", from.publisher)
		}
	}
	return nil
}
