package lint

import (
	"fmt"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/internal/script"
)

// numericTexts is what it takes to find text that a script seems to take for a number.
type numericTexts struct {
	// only marks the entries to which nothing is written but digits as text.
	only    map[entry]bool
	scripts []nodeScript
}

type nodeScript struct {
	by   *node
	code *script.Script
}

// writeNamed is for a node that writes its literal, as text, to the entry that a port names.
func (b *entryUses) writeNamed(n *node, key string) {
	e := b.entry(n, key)
	wasText := !b.written[e] || b.texts.only[e]
	b.write(n, key)
	literal, _ := n.attribute("value")
	if _, isNumber := bt.ParseNumber(literal); isNumber && wasText && !b.program.Declares(n.Node, key) {
		b.texts.only[e] = true
	}
}

// checkTexts reports two such texts that are put in order or added. One beside a number is read as a number.
func (b *entryUses) checkTexts() {
	for _, s := range b.texts.scripts {
		isText := func(o script.Operand) bool {
			_, isNumber := bt.ParseNumber(o.Text)
			return isNumber || o.Name != "" && !b.dynamic && b.texts.only[b.entry(s.by, o.Name)]
		}
		s.code.TextOperations(func(left, right script.Operand, adds bool) {
			if !isText(left) || !isText(right) {
				return
			}
			if f := b.report(textAsNumber, s.by); f != nil {
				consequence := "compares them letter by letter: '10' is less than '9'"
				if adds {
					consequence = "joins them: '1' + '2' is '12'"
				}
				f.Message = fmt.Sprintf("%v and %v are both text, so %s %s", left, right, s.by.Name, consequence)
				f.Fix = `SetBlackboard writes text: set a number with <Script code="n := 10"/>, and without quotes`
			}
		})
	}
}
