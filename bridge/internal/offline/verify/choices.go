package verify

import "github.com/espalier-bt/espalier/executive"

// choices walks through every way in which one tick can go. The tick is run
// again for each, and asks only what it needs to know, so the questions form a
// tree whose paths are visited in order.
type choices struct {
	taken, options []uint16
	asked          int
	// habit, if set, answers in place of the path. next labels the question that comes next.
	habit func(l label, isEnding bool) int
	next  label
}

// about says what the next questions are about.
func (c *choices) about(node executive.NodeID, kind HappeningKind) {
	c.next = label{topic: topic{node, kind}}
}

// follow makes the next tick take a path. Past its end, each answer is 0.
func (c *choices) follow(path []uint16) {
	c.taken, c.options, c.asked = append(c.taken[:0], path...), c.options[:0], 0
}

// choose gives a number below n. The most ordinary thing should be 0.
func (c *choices) choose(n int) int { return c.decide(n, false) }

// decide is choose, where isEnding says that 1 makes something end well.
func (c *choices) decide(n int, isEnding bool) int {
	if n == 1 {
		return 0
	}
	if c.asked == len(c.taken) {
		c.taken = append(c.taken, 0)
	}
	if c.habit != nil {
		c.next.ordinal, c.next.options = c.next.ordinal+1, n
		c.taken[c.asked] = uint16(c.habit(c.next, isEnding))
	}
	c.options = append(c.options, uint16(n))
	c.asked++
	// A loop's path was found from a state that is equal, but may ask in another order. Its replay will tell.
	return min(int(c.taken[c.asked-1]), n-1)
}

func (c *choices) maybe() bool { return c.choose(2) == 1 }

func pick[T any](c *choices, options ...T) T { return options[c.choose(len(options))] }

// advance moves on to the next path, if there is one.
func (c *choices) advance() bool {
	last := c.asked - 1
	for last >= 0 && c.taken[last]+1 == c.options[last] {
		last--
	}
	if last < 0 {
		return false
	}
	c.taken[last]++
	c.follow(c.taken[:last+1])
	return true
}

// path gives what follow needs to repeat the last tick.
func (c *choices) path() []uint16 {
	end := c.asked
	for end > 0 && c.taken[end-1] == 0 {
		end--
	}
	return append([]uint16(nil), c.taken[:end]...)
}
