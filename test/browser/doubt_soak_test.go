//go:build soak && cgo

package browser

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	sharedTab(t)
	w := harness.NewWorld(t)
	_, address := startDriving(w)
	for range 8 {
		tab, err := openTab()
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, tab.Close()) })
		p := &page{tab, t}
		p.open(address)
		p.await("#connection", "^live$")
	}
}
