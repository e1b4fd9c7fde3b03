package conditions

// Changes holds the values that a condition has had and that no tick has been offered yet.
// Each gets one tick, in order, however brief it was.
type Changes struct {
	// The first Count of Queue wait. No truth is there twice.
	Queue [3]Reading `json:"queue"`
	Count int        `json:"count"`
	// Offered is the value that the last tick had to show, read or not, so that leaves of one binding agree.
	Offered Truth `json:"offered"`
	// Lagging is set if that was not the latest value.
	Lagging bool `json:"lagging"`
}

func (q *Changes) add(rules *Rules, before Truth, reading Reading) {
	if q.Count == 0 && !q.Lagging {
		q.Offered = before
	}
	if rules.HoldFor > 0 {
		// After a stall, a hold seems to have passed until the samples that broke it are read.
		q.drop(func(r Reading) bool { return r.Truth == True })
	}
	for _, waiting := range q.Queue[:q.Count] {
		// A brief true matters only if it is the first change that the tree can tell, as under an Inverter.
		needless := reading.Truth == True && rules.result(waiting.Truth) != rules.result(q.Offered)
		if waiting.Truth == reading.Truth || needless {
			return
		}
	}
	// An unknown that the tree cannot tell from the last value must not delay the next.
	if q.Count == 1 && q.Queue[0].Truth == Unknown && q.Offered != Unknown && rules.OnUnknown == q.Offered {
		q.Count = 0
	}
	q.Queue[q.Count] = reading
	q.Count++
}

// renew gives a waiting change the sample of a later reading with the same truth.
func (q *Changes) renew(reading Reading) {
	for i := range q.Queue[:q.Count] {
		if q.Queue[i].Truth == reading.Truth {
			q.Queue[i].Sample = reading.Sample
		}
	}
}

func (q *Changes) drop(unwanted func(Reading) bool) {
	kept := 0
	for _, waiting := range q.Queue[:q.Count] {
		if !unwanted(waiting) {
			q.Queue[kept] = waiting
			kept++
		}
	}
	clear(q.Queue[kept:])
	q.Count = kept
}

// Offer gives the value for this tick. It is out of date if the condition has changed again since.
func (c *Condition) Offer() (reading Reading, outOfDate bool) {
	if c.Changes.Count == 0 {
		return c.Latest, false
	}
	first := c.Changes.Queue[0]
	return first, first.Truth != c.Latest.Truth || c.Changes.Count > 1
}

// WantsTick tells whether there is a value that no tick has been offered.
func (c *Condition) WantsTick() bool { return c.Changes.Count > 0 || c.Changes.Lagging }

// EndTick moves on to the next value, whether or not the leaf was ticked.
func (c *Condition) EndTick() {
	offered, outOfDate := c.Offer()
	c.Changes.Offered, c.Changes.Lagging = offered.Truth, outOfDate
	c.Changes.drop(func(r Reading) bool { return r.Truth == offered.Truth })
}

// DropChanges leaves only the latest value, for a tree that starts or resumes: nothing ran on the others.
func (c *Condition) DropChanges() { c.Changes = Changes{Offered: c.Latest.Truth} }

// Valid tells whether a queue that was read from a file is one that could have come about.
func (q *Changes) Valid() bool {
	var seen [3]bool
	for _, waiting := range q.Queue[:min(max(q.Count, 0), len(q.Queue))] {
		if waiting.Truth > True || seen[waiting.Truth] {
			return false
		}
		seen[waiting.Truth] = true
	}
	return q.Count >= 0 && q.Count <= len(q.Queue)
}
