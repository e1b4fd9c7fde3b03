package node

import (
	"errors"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/msgs"
)

func (n *Node) serveControls() error {
	jobs := &n.Jobs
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
		serve("~/pause", "paused, and every goal has ended", jobs.pause),
		serve("~/resume", "running", func(reply func(error)) { reply(jobs.control(core.Resume{})) }),
		serve("~/stop", "stopped, and every goal has ended", jobs.stop),
		byname.ServeLater(n.ROS, "~/write_off", "std_srvs/srv/Trigger", n.writeOff))
}

func (n *Node) writeOff(_ *msgs.Message, reply func(byname.Fields)) {
	var names []string
	var err error
	if n.Host != nil {
		names, err = n.Host.WriteOff()
	}
	switch {
	case err != nil:
		reply(byname.Fields{"message": err.Error()})
	case len(names) == 0:
		reply(byname.Fields{"message": "no goal has outlasted its cancel_timeout"})
	default:
		reply(byname.Fields{"success": true, "message": "written off: " + strings.Join(names, ", ")})
	}
}

func (j *Jobs) control(event core.Event) error {
	if !j.Live(j.current) {
		return errors.New("no mission is running")
	}
	return j.node.Host.Apply(event)
}

func (j *Jobs) pause(reply func(error)) {
	if err := j.control(core.Pause{}); err != nil {
		reply(err)
		return
	}
	j.whenStored(reply)
}

func (j *Jobs) stop(reply func(error)) {
	j.cancelAll("stopped through the stop service")
	if err := j.node.giveUpStored(); err != nil {
		reply(err)
		return
	}
	j.whenStored(reply)
}

// whenStored is whenStopped for an operator, who must know if a restart would undo the pause or the stop.
func (j *Jobs) whenStored(reply func(error)) {
	h := j.node.Host
	j.whenStopped(func(err error) {
		if h != nil {
			err = errors.Join(err, h.Unsaved())
		}
		reply(err)
	})
}
