package nav2

import (
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	poseType     = "geometry_msgs/msg/PoseStamped"
	pathType     = "nav_msgs/msg/Path"
	odometryType = "nav_msgs/msg/Odometry"
)

// namePort reads a name on the ROS graph, which is connected before the first tick.
func namePort(b *bt.Builder, port, fallback, doc string) string {
	b.OmitEmpty(port)
	declared := bt.In(b, port, fallback, doc)
	name, isLiteral := declared.Literal()
	if !isLiteral {
		b.Errorf("write the name itself, or remap it with --ros-args -r",
			"%s of %s must be known at load, and cannot be a {key}", port, b.ID())
		return fallback
	}
	if name == "" {
		b.Errorf("add "+port+`="...": `+doc, "%s needs its port %q", b.ID(), port)
	}
	return name
}

// timeoutPort reads server_timeout, which is in milliseconds.
func timeoutPort(b *bt.Builder, fallback time.Duration) func(*bt.Context) time.Duration {
	port := positivePort(b, "server_timeout", fallback.Seconds()*1000, "milliseconds to wait for the server's answer")
	return func(c *bt.Context) time.Duration { return seconds(port(c) / 1000) }
}

// literalTimeout reads server_timeout for a leaf whose handle takes its timeouts at load.
func literalTimeout(b *bt.Builder, fallback time.Duration) time.Duration {
	milliseconds, isLiteral := bt.In(b, "server_timeout", fallback.Seconds()*1000, "").Literal()
	if !isLiteral {
		b.Errorf("write the number itself", "server_timeout of %s must be known at load, and cannot be a {key}", b.ID())
	}
	return seconds(milliseconds / 1000)
}

func positivePort(b *bt.Builder, name string, fallback float64, doc string) func(*bt.Context) float64 {
	port := bt.In(b, name, fallback, doc)
	if x, isLiteral := port.Literal(); isLiteral && !(x > 0) {
		b.Errorf("give a number above 0", "%s of %s is %v", name, b.ID(), x)
	}
	return func(c *bt.Context) float64 {
		x := port.Get(c)
		if !(x > 0) {
			c.Fault(fmt.Errorf("%s is %v, and must be above 0", name, x))
		}
		return x
	}
}

// seconds stops at about 30 years, well short of an overflow.
func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * 1e9) }

// messagePort reads a message, or anything that can be made into one, such as x, y and yaw.
type messagePort struct {
	port bt.InPort[bt.Value]
	of   *msgs.Type
}

func newMessagePort(b *bt.Builder, name, typeName, doc string) *messagePort {
	return checkedPort(b, name, typeName, bt.Required[bt.Value](b, name, doc))
}

func optionalMessagePort(b *bt.Builder, name, typeName, doc string) *messagePort {
	return checkedPort(b, name, typeName, bt.In(b, name, bt.Value{}, doc))
}

func checkedPort(b *bt.Builder, name, typeName string, port bt.InPort[bt.Value]) *messagePort {
	p := &messagePort{port, leaf.MessageType(b, typeName)}
	if p.of != nil {
		checkLiteral(b, name, p.port, values.Whole(p.of))
	}
	return p
}

func checkLiteral(b *bt.Builder, name string, port bt.InPort[bt.Value], field msgs.Field) {
	convert := func(v bt.Value) error {
		_, err := values.Convert(field, v, 0)
		return err
	}
	key, _ := port.Key()
	b.CheckFirstValue(key, convert)
	if v, isLiteral := port.Literal(); isLiteral && !v.IsNone() {
		if v.Equal(bt.String("")) && field.Shape == msgs.Scalar && field.Type != nil {
			b.Errorf("write "+name+`="{key}"`, "%s needs its port %q, which is empty", b.ID(), name)
		} else if err := convert(v); err != nil {
			b.Errorf(`write a {key}, or a pose as "x;y;yaw"`, "port %q of %s: %v", name, b.ID(), err)
		}
	}
}

func (p *messagePort) isSet(c *bt.Context) bool {
	v, _ := p.port.Lookup(c)
	return !v.IsNone()
}

// get faults on an empty entry.
func (p *messagePort) get(c *bt.Context) *msgs.Message { return leaf.Build(c, p.of, p.port.Get(c)) }

// orEmpty is for paths, which trees read before anything has been planned.
func (p *messagePort) orEmpty(c *bt.Context) *msgs.Message {
	v, err := p.port.Lookup(c)
	if err != nil {
		return p.of.Zero()
	}
	return leaf.Build(c, p.of, v)
}

// posesPort reads a list of poses, or a nav_msgs/Goals.
type posesPort struct {
	port bt.InPort[bt.Value]
	name string
	of   *msgs.Type
}

func newPosesPort(b *bt.Builder, name, doc string) *posesPort {
	return &posesPort{bt.Required[bt.Value](b, name, doc), name, leaf.MessageType(b, poseType)}
}

func (p *posesPort) list(c *bt.Context, v bt.Value) bt.Value {
	list, err := values.Spelled(msgs.Field{Name: p.name, Kind: msgs.KindMessage, Shape: msgs.Sequence, Type: p.of}, v)
	if err != nil {
		c.Fault(err)
	}
	if list.Kind() != bt.KindList {
		c.Fault(fmt.Errorf("%s is %v, not a list of poses", p.name, v))
	}
	return list
}

func (p *posesPort) decode(c *bt.Context, v bt.Value) []*msgs.Message {
	return decodeList(c, p.of, p.list(c, v))
}

// get faults on an empty entry.
func (p *posesPort) get(c *bt.Context) []*msgs.Message { return p.decode(c, p.port.Get(c)) }

func (p *posesPort) orEmpty(c *bt.Context) []*msgs.Message {
	if v, err := p.port.Lookup(c); err == nil {
		return p.decode(c, v)
	}
	return nil
}

// from gives the poses from an index on, as they were written, so that a watcher sees no change where there is none.
func (p *posesPort) from(c *bt.Context, first int) bt.Value {
	if first == 0 {
		return p.port.Get(c)
	}
	list, _ := p.list(c, p.port.Get(c)).List()
	rest := make([]bt.Value, list.Len()-first)
	for i := range rest {
		rest[i] = list.Index(first + i)
	}
	return bt.NewList(rest...)
}

func decodeList(c *bt.Context, of *msgs.Type, v bt.Value) []*msgs.Message {
	list, isList := v.List()
	if !isList {
		c.Fault(fmt.Errorf("%v is not a list of %s", v, of.Name))
	}
	items := make([]*msgs.Message, list.Len())
	for i := range items {
		items[i] = leaf.Build(c, of, list.Index(i))
	}
	return items
}

// with is Message.With for values that are known to fit.
func with(c *bt.Context, m *msgs.Message, path string, value any) *msgs.Message {
	changed, err := m.With(path, value)
	if err != nil {
		c.Fault(err)
	}
	return changed
}
