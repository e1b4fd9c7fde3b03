package core

import (
	"errors"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
)

// AddTree compiles the main tree of another document with this mission's
// bindings. Tree and Start then know it by id, in place of any that had it before.
func (p *Plan) AddTree(id string, document *executive.Document) (*Tree, error) {
	main, hasMain := document.MainTree()
	if !hasMain {
		return nil, executive.Diagnostics{{File: document.Files()[0], Message: "none of its trees is the main one", Hint: "add main_tree_to_execute to <root>"}}
	}
	own := p.Document
	p.Document = document
	tree, problems := p.compile(main, false, executive.NoStandIns)
	p.Document = own
	if len(problems) > 0 {
		return nil, distinct(problems)
	}
	p.trees[id] = tree
	return tree, nil
}

// WatchOdometry adds the topic that fills State.Odometry, where no tree may have done so.
func (p *Plan) WatchOdometry() error {
	t, typeErr := p.Mission.Types.Message("nav_msgs/msg/Odometry")
	_, nameErr := p.resolve(p.Mission.Nav2.OdomTopic)
	if err := errors.Join(typeErr, nameErr); err != nil {
		return err
	}
	p.linkFeed(p.Mission.Nav2.OdomTopic, t, transport.QoS{}, Feed{Kind: OdometryFeed})
	return nil
}
