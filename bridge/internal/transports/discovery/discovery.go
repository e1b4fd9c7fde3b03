// Package discovery decides when a new DDS participant has found the
// publishers that were there before it.
//
// DDS has no message for that. A participant announces itself at once and again
// after 100 ms, the others answer, and each then sends its list of endpoints.
// What is lost on the way is sent again after a heartbeat, 100 ms later. So
// discovery is over when the answers have had their time, nothing is known to be
// missing, and the graph has been quiet for longer than a repair takes.
package discovery

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// longest ends the wait in a graph that never comes to rest.
	longest = 3 * time.Second
	// lateness is how much longer than asked a wait may take, and still count in full.
	lateness = 10 * time.Millisecond
)

// Lag is how much later than usual a new node may find the others, on a middleware that can miss their answers.
// It is 0 once discovery is over.
func Lag(t transport.Transport) time.Duration {
	if lagging, ok := t.(interface{ DiscoveryLag() time.Duration }); ok {
		return lagging.DiscoveryLag()
	}
	return 0
}

// Progress follows one participant's discovery. It counts only the time in
// which the node ran when it asked to: on a machine that is too busy for that,
// the other participants are late too.
type Progress struct {
	// Least is the time that the others have to answer, and Quiet how long the graph must not have grown.
	Least, Quiet time.Duration
	// Lag is added to Least, and to the limit of the whole wait.
	Lag time.Duration

	last            time.Time
	elapsed, newsAt time.Duration
	news, over      bool
}

// News notes that a participant or an endpoint has been found.
func (p *Progress) News() { p.news = true }

// Advance follows each wait for input, of at most timeout. It asks missing
// whether a participant that has been found has yet to list its endpoints.
func (p *Progress) Advance(now time.Time, timeout time.Duration, missing func() bool) {
	if p.over {
		return
	}
	if !p.last.IsZero() {
		p.elapsed += min(now.Sub(p.last), min(max(timeout, 0), longest)+lateness)
	}
	p.last = now
	if p.news {
		p.news, p.newsAt = false, p.elapsed
	}
	quiet := p.elapsed >= p.Lag+p.Least && p.elapsed-p.newsAt >= p.Quiet
	p.over = p.elapsed >= p.Lag+longest || quiet && !missing()
}

// Over stays true once it is.
func (p *Progress) Over() bool { return p.over }
