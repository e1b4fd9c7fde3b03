package core

// Tap watches a run. A driver calls it once at the start, after each Apply and after each Step.
type Tap interface {
	Started(c *Core)
	Applied(clock Clock, event Event)
	Stepped(clock Clock, out *Output)
}
