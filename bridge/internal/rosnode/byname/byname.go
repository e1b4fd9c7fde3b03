// Package byname makes publishers and servers from a type's name, with messages given as maps.
// A failure to send is logged, because the node's own housekeeping must never stop a mission.
package byname

import (
	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// Fields is a message, as msgs.Type.New takes it.
type Fields = map[string]any

// Publisher publishes on one topic until its node closes.
type Publisher struct {
	// Log gets the first of several failures in a row. By default it is the node's.
	Log *zap.Logger

	publisher *ros.Publisher
	message   *msgs.Type
	failing   bool
}

// Advertise makes a publisher.
func Advertise(node *ros.Node, topic, typeName string, qos ros.QoS) (*Publisher, error) {
	message, err := node.Config().Types.Message(typeName)
	if err != nil {
		return nil, err
	}
	publisher, err := node.Publisher(topic, message, qos)
	if err != nil {
		return nil, err
	}
	return &Publisher{Log: node.Config().Log, publisher: publisher, message: message}, nil
}

// Has tells whether the type has a field, for one that differs between distributions.
func (p *Publisher) Has(field string) bool { return p.message.Index(field) >= 0 }

// Publish sends one message.
func (p *Publisher) Publish(fields Fields) {
	m, err := p.message.New(fields)
	if err == nil {
		err = p.publisher.Publish(m)
	}
	if err != nil && !p.failing {
		p.Log.Warn("a message was not published", zap.String("topic", p.publisher.Topic()), zap.Error(err))
	}
	p.failing = err != nil
}

// Serve offers a service that answers at once, until the node closes.
func Serve(node *ros.Node, name, typeName string, answer func(request *msgs.Message) Fields) error {
	return ServeLater(node, name, typeName, func(request *msgs.Message, reply func(Fields)) { reply(answer(request)) })
}

// ServeLater offers a service whose handler calls reply once, now or in a later turn.
func ServeLater(node *ros.Node, name, typeName string, handle func(request *msgs.Message, reply func(Fields))) error {
	service, err := node.Config().Types.Service(typeName)
	if err != nil {
		return err
	}
	_, err = node.Server(name, service, func(request ros.Request) {
		handle(request.Message, func(fields Fields) {
			response, err := service.Response.New(fields)
			if err == nil {
				err = request.Reply(response)
			}
			if err != nil {
				node.Config().Log.Warn("a reply was not sent", zap.String("service", name), zap.Error(err))
			}
		})
	})
	return err
}
