package script

import (
	"reflect"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// A host's function may be slow, and takes one call at a time, so a call for an explanation could hold up a guard.
// An explanation calls none: it uses what the guard's own calls returned.

// keptCalls is how many records back that is known. Samples can overtake the tick that reads them.
const keptCalls = 8

// Returned is what one call of a host's function gave for a record.
type Returned struct {
	call   *expr
	record value.Record
	result value.Value
}

// caller is a call in one user of a script, which its first binding stands for.
type caller struct {
	call *expr
	user *Binding
}

func userOf(bindings []Binding) *Binding {
	if len(bindings) == 0 {
		return nil
	}
	return &bindings[0]
}

// callOrRecall is callOwn for a guard, which keeps the result, or for an explanation, which looks it up.
func (env *Env) callOrRecall(e *expr, arguments []value.Value) value.Value {
	if env.explains {
		for _, earlier := range env.recalled {
			if earlier.call == e {
				return earlier.result
			}
		}
		return env.fail("the result of %s was not kept", e.text)
	}
	result := env.callOwn(e.function.own, arguments)
	if !env.guard {
		return result
	}
	if env.returned == nil {
		env.returned = map[caller]*[keptCalls]Returned{}
	}
	key := caller{e, userOf(env.bindings)}
	if env.returned[key] == nil {
		env.returned[key] = new([keptCalls]Returned)
	}
	latest := env.returned[key]
	if !sameRecord(latest[0].record, env.record) {
		copy(latest[1:], latest[:])
	}
	latest[0] = Returned{e, env.record, result}
	return result
}

// Returned gives the last result of each call that RunGuard has made with these bindings and this record.
func (env *Env) Returned(bindings []Binding, record value.Record) (list []Returned) {
	for key, latest := range env.returned {
		for i := 0; key.user == userOf(bindings) && i < keptCalls; i++ {
			if sameRecord(latest[i].record, record) {
				list = append(list, latest[i])
				break
			}
		}
	}
	return list
}

func sameRecord(a, b value.Record) bool { return a != nil && reflect.TypeOf(a).Comparable() && a == b }
