package executive

import (
	"crypto/sha256"
	"reflect"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

const (
	// A list of this many items goes into a key as its digest.
	longList = 16
	// maxDigests keeps lists that are made anew in each tick from piling up.
	maxDigests = 1024
)

// digest stands for a long list, which is read only once: a list never changes.
func (p *Probe) digest(v Value) ([]byte, bool) {
	list, isList := v.List()
	if !isList || list.Len() < longList {
		return nil, false
	}
	hasAddress := reflect.ValueOf(list).Kind() == reflect.Pointer
	if hasAddress && p.digests[list] != nil {
		return p.digests[list], true
	}
	sum := sha256.Sum256(value.Append(nil, v, nil))
	if hasAddress {
		if p.digests == nil || len(p.digests) == maxDigests {
			p.digests = map[List][]byte{}
		}
		p.digests[list] = sum[:]
	}
	return sum[:], true
}
