package node

import (
	"errors"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/msgs"
)

func (n *Node) serveControls() error {
	serve := func(name, success string, act func(reply func(error))) error {
		return byname.ServeLater(n.ROS, name, "std_srvs/srv/Trigger", func(_ *msgs.Message, reply func(byname.Fields)) {
			act(func(err error) {
				if err != nil {
					reply(byname.Fields{"message": err.Error()})
				} else {
					reply(byname.Fields{"success": true, "message": success})
				}
			})
		})
	}
	return errors.Join(
		serve("~/pause", "paused, and every goal has ended", n.pause),
		serve("~/resume", "running", func(reply func(error)) { reply(n.control(core.Resume)) }),
		serve("~/stop", "stopped, and every goal has ended", n.stop))
}

func (n *Node) control(kind core.EventKind) error {
	if !n.Live(n.current) {
		return errors.New("no mission is running")
	}
	return n.Host.Apply(core.Event{Kind: kind})
}

func (n *Node) pause(reply func(error)) {
	if err := n.control(core.Pause); err != nil {
		reply(err)
		return
	}
	n.whenStopped(reply)
}

func (n *Node) stop(reply func(error)) {
	n.StopJobs("stopped through the stop service")
	n.whenStopped(reply)
}
