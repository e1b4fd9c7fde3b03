//go:build soak && cgo

package browser

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestSoakAStalledLinkIsShownWithinTwoSeconds(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	_, address := startDriving(w)
	link := newProxy(t, address)
	p.open(link.url)
	for range 10 {
		p.await("#connection", "^live$")
		began := time.Now()
		link.stallUntil(func() { p.await("#connection", "^stalled") })
		took := time.Since(began)
		t.Log("shown after", took)
		assert.Less(t, took, 2*time.Second)
	}
}

// A browser has six connections for all its tabs on one address.
func TestSoakEightTabsFollowOneRun(t *testing.T) {
	profile, w := newProfile(t), harness.NewWorld(t)
	_, address := startDriving(w)
	for range 8 {
		p := newTab(t, profile)
		p.open(address)
		p.await("#connection", "^live$")
	}
}
