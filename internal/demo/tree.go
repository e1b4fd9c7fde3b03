package demo

import (
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/executive"
)

// drawTree gives a line for each node. A tree taller than rows shows only the path to its running leaves.
func drawTree(mission bridge.Progress, colour bool, rows int) (lines []string) {
	folded := len(mission.Nodes) > rows
	var draw func(id executive.NodeID, lead, below string)
	draw = func(id executive.NodeID, lead, below string) {
		node, result := mission.Nodes[id], mission.Results[id]
		label := node.ID
		if node.Name != node.ID {
			label += " " + node.Name
		}
		lines = append(lines, fmt.Sprintf("%s %s%s", statusWord(result, colour), lead, label))
		children := node.Children
		if folded {
			children = slices.DeleteFunc(slices.Clone(children), func(child executive.NodeID) bool {
				return mission.Results[child] != executive.Running && mission.Nodes[child].Kind != executive.Condition
			})
		}
		for i, child := range children {
			if i == len(children)-1 {
				draw(child, below+"└─", below+"  ")
			} else {
				draw(child, below+"├─", below+"│ ")
			}
		}
	}
	if len(mission.Nodes) > 0 {
		draw(0, "", "")
	}
	return lines[max(0, len(lines)-max(rows, 0)):]
}

func statusWord(status executive.Status, colour bool) string {
	if status == executive.Idle {
		return "        "
	}
	word := fmt.Sprintf("%8v", status)
	codes := map[executive.Status]int{executive.Running: 33, executive.Success: 32, executive.Failure: 31}
	if code, ok := codes[status]; ok && colour {
		return fmt.Sprintf("\x1b[%dm%s\x1b[0m", code, word)
	}
	return word
}
