// Package descriptions lets tools ask a node for the definition of a type, as nodes do from Iron on.
package descriptions

import (
	"encoding/json"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/byname"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/distros"
	"github.com/espalier-bt/espalier/msgs"
)

// Serve offers ~/get_type_description, where the node's distribution has it.
func Serve(node *ros.Node) error {
	if distros.Of(node.Config().Distro) == distros.Humble {
		return nil
	}
	const typeName = "type_description_interfaces/srv/GetTypeDescription"
	return byname.Serve(node, "~/get_type_description", typeName, func(request *msgs.Message) byname.Fields {
		t, err := node.Config().Types.Message(request.Text("type_name"))
		if err != nil || t.Hash() != request.Text("type_hash") {
			return byname.Fields{"failure_reason": "this node has no message type of that name and hash"}
		}
		var description byname.Fields
		if err := json.Unmarshal([]byte(t.Description()), &description); err != nil {
			return byname.Fields{"failure_reason": err.Error()}
		}
		return byname.Fields{"successful": true, "type_description": description}
	})
}
