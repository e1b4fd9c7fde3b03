package sim

import (
	"math"

	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

// obeyBase subscribes to the velocity commands and the lock.
func (r *Robot) obeyBase(world model.World) {
	typeName, prefix := "geometry_msgs/msg/Twist", ""
	if world.CmdVel.Stamped {
		typeName, prefix = "geometry_msgs/msg/TwistStamped", "twist."
	}
	r.obey(world.CmdVel.Topic, typeName, "the world's cmd_vel.stamped picks the type", func(m *msgs.Message) {
		speed, turnRate := m.Float(prefix+"linear.x"), m.Float(prefix+"angular.z")
		if sum := speed + turnRate; math.IsNaN(sum) || math.IsInf(sum, 0) {
			speed, turnRate = 0, 0
		}
		r.model.Command(speed, turnRate)
	})
	if world.Lock != nil {
		r.obey(world.Lock.Topic, "std_msgs/msg/Bool", "a lock is a reliable std_msgs/Bool", func(m *msgs.Message) {
			r.model.SetLock(m.Bool("data"))
		})
	}
}

func (r *Robot) obey(topic, typeName, hint string, take func(*msgs.Message)) {
	t, err := r.node.Config().Types.Message(typeName)
	if !r.ok(err) {
		return
	}
	_, err = r.node.Subscribe(topic, t, ros.SubscribeOptions{
		// twist_mux is reliable and volatile on Cyclone DDS, so what would not reach it does not reach us.
		QoS:      new(ros.DefaultQoS()),
		Mismatch: func(err error) { r.log.Warn("the base does not hear a publisher: "+hint, zap.Error(err)) },
		Message: func(m *msgs.Message) {
			take(m)
			r.flush()
		},
	})
	r.ok(err)
}
