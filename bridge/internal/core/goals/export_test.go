package goals

// SetQueueDepth lets two goals fill a server's queue.
func (t *Tracker) SetQueueDepth(depth int) { t.pacer.depth = depth }
