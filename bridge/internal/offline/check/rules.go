package check

import "github.com/espalier-bt/espalier/executive/lint"

// rule is a number, so that nothing can report one that Rules does not list.
type rule uint8

const (
	loadError rule = iota
	loadWarning
	undeclaredNode
	nearMiss
	unusedBinding
	lostCancel
	stopSources
	badSilence
	unstoppedVelocity
	doubtfulStop
	sharedTopic
	unopenedLock
	ruleCount
)

var ruleNames = [ruleCount]string{
	loadError:         "load-error",
	loadWarning:       "load-warning",
	undeclaredNode:    "undeclared-node",
	nearMiss:          "near-miss",
	unusedBinding:     "unused-binding",
	lostCancel:        "lost-cancel",
	stopSources:       "stop-sources",
	badSilence:        "bad-silence",
	unstoppedVelocity: "unstopped-velocity",
	doubtfulStop:      "doubtful-stop",
	sharedTopic:       "shared-topic",
	unopenedLock:      "unopened-lock",
}

func (r rule) String() string { return ruleNames[r] }

// Rules lists the name of every rule, those of package lint included.
func Rules() []string { return append(lint.Rules(), ruleNames[:]...) }
