package mission

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/msgs"
)

// Service binds a leaf to a service client.
type Service struct {
	Binding
	Type                        *msgs.Service
	ServerTimeout, ReplyTimeout time.Duration
	Request                     Template
	Response                    []Output
	SuccessWhen                 Text
}

func (m *Mission) readService(entry yamlfile.Entry) Leaf {
	keys := entry.Value.Mapping("service", "type", "request", "response", "success_when",
		"server_timeout", "reply_timeout", "on_restart", "ports")
	s := &Service{
		Binding:       readBinding(entry, keys, keys.Require("service", "door/request_open")),
		Type:          lookUp(keys.Require("type", "std_srvs/srv/Trigger"), m.Types.Service, &m.Named.Services),
		SuccessWhen:   text(keys.Get("success_when")),
		ServerTimeout: keys.Get("server_timeout").Duration(core.DefaultServerTimeout),
		ReplyTimeout:  keys.Get("reply_timeout").Duration(core.DefaultReplyTimeout),
	}
	if s.Type != nil {
		s.Request = ReadTemplate(keys.Get("request"), s.Type.Request)
		s.Response = readOutputs(keys.Get("response"), s.Type.Response, "")
	}
	m.readOnRestart(entry.Name, keys)
	m.Services = append(m.Services, s)
	return Leaf{Binding: s.Binding, Sends: &s.Request, Outputs: s.Response, SuccessWhen: s.SuccessWhen}
}
