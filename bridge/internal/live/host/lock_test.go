package host_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func TestAnotherNodeThatPublishesALockIsReported(t *testing.T) {
	for name, want := range map[string]int{"teleop": 1, "_espalier_guardian": 0, "espalier": 0} {
		t.Run(name, func(t *testing.T) {
			runMission(t, noOptions, bindings+"locks: {base: {topic: lock}}", "<Guard/>", func(r *rig) {
				r.pass(10 * time.Second)
				other := must(ros.NewNode(r.network.Open(name), ros.Config{Config: transport.Config{Name: name}}))
				must(other.Publisher("lock", must(other.Config().Types.Message("std_msgs/msg/Bool")), ros.DefaultQoS()))
				r.pass(10 * time.Second)
				assert.Equal(t, want, r.logged("also publishes the lock /lock"))
			})
		})
	}
}
