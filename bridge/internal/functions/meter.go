package functions

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"go.starlark.net/starlark"
)

// Prices, in steps. A step is about the time of one of the interpreter's, or the memory of one value.
const (
	bytesPerStep = 8
	// A value costs more to print, compare or hash than to copy.
	stepsPerValue = 4
	stepsPerDict  = 32
	stepsPerEntry = 8
)

var (
	errSteps   = fmt.Errorf("it takes more than %d steps", MaxSteps)
	errNesting = fmt.Errorf("a value is nested more than %d deep, or holds itself", MaxNesting)
	errHugeInt = fmt.Errorf("an integer has more than %d bits", MaxIntBits)
)

// meter counts the work of a file's calls, one call at a time.
type meter struct {
	busy   sync.Mutex
	thread starlark.Thread
	// budget is the steps that a call may take. Only tests lower it.
	budget uint64
	// operands are the left ones of the operators that wait for their right.
	operands []starlark.Value
	// crowd is that of this call and of the file's top level.
	crowd, crowdAtLoad crowd
}

// crowd estimates how many keys share a place in a dict. Integers with the same low bits do.
type crowd struct {
	keys [256]uint32
	most uint32
}

func newMeter() *meter {
	m := &meter{budget: MaxSteps}
	m.thread.SetMaxExecutionSteps(MaxSteps)
	m.thread.Print = func(*starlark.Thread, string) {}
	return m
}

func (m *meter) start() *starlark.Thread {
	m.thread.Steps, m.crowd = MaxSteps-m.budget, m.crowdAtLoad
	m.operands = slices.Delete(m.operands, 0, len(m.operands))
	m.thread.Uncancel()
	return &m.thread
}

func (m *meter) spend(steps int) error {
	if steps < 0 {
		// The length of a range can overflow.
		steps = MaxSteps
	}
	m.thread.Steps += uint64(min(steps, MaxSteps))
	if m.thread.Steps >= MaxSteps {
		return errSteps
	}
	return nil
}

// times multiplies two counts without overflow.
func times(a, b int) int {
	if a != 0 && (a < 0 || b < 0 || b > math.MaxInt32/a) {
		return math.MaxInt32
	}
	return a * b
}

// size is the price of copying a value, but not what it holds.
func size(v starlark.Value) int {
	switch v := v.(type) {
	case starlark.String:
		return len(v) / bytesPerStep
	case starlark.Bytes:
		return len(v) / bytesPerStep
	case *starlark.Dict:
		return stepsPerDict + stepsPerEntry*v.Len()
	case starlark.Sequence:
		return times(v.Len(), 1)
	}
	return 0
}

// spendOnAll pays for a walk through values and all that they hold.
func (m *meter) spendOnAll(values ...starlark.Value) error { return m.walk(values, 0) }

func (m *meter) walk(values []starlark.Value, depth int) error {
	if depth > MaxNesting {
		return errNesting
	}
	for _, v := range values {
		if err := m.spend(stepsPerValue + size(v)); err != nil {
			return err
		}
		held, err := m.contents(v)
		if err == nil && len(held) > 0 {
			err = m.walk(held, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// contents lists what a value holds. Its size has been paid.
func (m *meter) contents(v starlark.Value) (held []starlark.Value, err error) {
	switch v := v.(type) {
	case starlark.Tuple:
		return v, nil
	case *record:
		return v.values()
	case *starlark.Dict:
		for _, item := range v.Items() {
			held = append(held, item...)
		}
	case starlark.Sequence:
		for item := range starlark.Elements(v) {
			held = append(held, item)
		}
	case *starlark.Builtin:
		if v.Receiver() != nil {
			held = append(held, v.Receiver())
		}
	case *starlark.Function:
		for i := range v.NumParams() {
			held = append(held, v.ParamDefault(i))
		}
		for i := range v.NumFreeVars() {
			_, free := v.FreeVar(i)
			held = append(held, free)
		}
	}
	return held, nil
}

// priceOf pays for a walk through values, and tells what that cost.
func (m *meter) priceOf(values ...starlark.Value) (int, error) {
	before := m.thread.Steps
	err := m.spendOnAll(values...)
	return int(m.thread.Steps - before), err
}

// spendOnEach pays for walking through values so many times.
func (m *meter) spendOnEach(rounds int, values ...starlark.Value) error {
	price, err := m.priceOf(values...)
	if err != nil {
		return err
	}
	return m.spend(times(price, max(rounds-1, 0)))
}

// key pays for looking a value up. Scripts count in floats, so a whole one becomes an integer.
// Other floats are refused: all those between two integers would share one place in a dict.
func (m *meter) key(v starlark.Value) (starlark.Value, error) {
	switch key := v.(type) {
	case starlark.String:
		return v, m.spend(size(v))
	case starlark.Bool:
		// A message's true is 1, and must find what is under True.
		truth, _ := exactly(key)
		return starlark.MakeInt(int(truth)), nil
	case starlark.Float:
		if x := float64(key); x != math.Trunc(x) || math.Abs(x) > maxExact {
			return nil, fmt.Errorf("the index or key %v is not a whole number", key)
		}
		return m.key(starlark.MakeInt64(int64(key)))
	case starlark.Int:
		const largestIndex = 1 << 16
		n, fits := key.Int64()
		if !fits || n > largestIndex || n < -largestIndex {
			hash, _ := key.Hash()
			m.crowd.keys[uint8(hash)]++
			m.crowd.most = max(m.crowd.most, m.crowd.keys[uint8(hash)])
		}
		if !fits || n != int64(int32(n)) {
			// A hash has only 32 bits, so such keys may each have to be compared.
			return v, m.spend(int(m.crowd.most))
		}
		return v, m.spend(int(m.crowd.most / stepsPerEntry))
	case starlark.Tuple:
		return m.tupleKey(key)
	}
	return v, nil
}

func (m *meter) tupleKey(key starlark.Tuple) (_ starlark.Value, err error) {
	if err := m.spendOnAll(key); err != nil {
		return nil, err
	}
	parts := make(starlark.Tuple, len(key))
	for i, part := range key {
		if parts[i], err = m.key(part); err != nil {
			return nil, err
		}
	}
	return parts, nil
}
