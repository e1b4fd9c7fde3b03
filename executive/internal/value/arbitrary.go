package value

import "slices"

// Kinds is a set of kinds. Both kinds of integer count as KindInt.
type Kinds uint8

// The sets of one kind, and some of several.
const (
	Nothing Kinds = 1 << KindNone
	Ints    Kinds = 1 << KindInt
	Floats  Kinds = 1 << KindFloat
	Strings Kinds = 1 << KindString
	Records Kinds = 1 << KindRecord
	Lists   Kinds = 1 << KindList

	Numbers = Ints | Floats
	AnyKind = Nothing | Numbers | Strings | Records | Lists
)

// Arbitrary stands for any value or none, while a tree is verified. Outside a probe nothing makes one.
func Arbitrary() Value { return ArbitraryOf(AnyKind) }

// ArbitraryOf stands for any value of some kinds. Its own Kind is KindNone.
func ArbitraryOf(kinds Kinds) Value { return Value{bits: uint64(kinds)} }

// IsArbitrary reports whether v stands for other values.
func IsArbitrary(v Value) bool { return v.kind == KindNone && v.bits != 0 }

// KindsOf gives the kinds that v may be of.
func KindsOf(v Value) Kinds {
	switch {
	case IsArbitrary(v):
		return Kinds(v.bits)
	case v.kind == KindUint:
		return Ints
	}
	return 1 << v.kind
}

// If gives k where another set has a member, and else no kind.
func (k Kinds) If(other Kinds) Kinds {
	if other == 0 {
		return 0
	}
	return k
}

// kinds gives those that Convert may give.
func (t Type) kinds() Kinds {
	return [...]Kinds{
		TypeAny: AnyKind, TypeBool: Ints, TypeInt: Ints, TypeUnsigned: Ints,
		TypeFloat: Floats, TypeDuration: Floats, TypeString: Strings, TypeStatus: Strings,
	}[t]
}

// KindsAfterStore gives what the entry may hold once Store has taken a value of some kinds.
func (e *Entry) KindsAfterStore(given Kinds) Kinds {
	if !e.Type.numeric() {
		return given
	}
	// A number that does not convert is kept as it is, and text may be any number.
	return given&(Nothing|Numbers) | e.Type.kinds().If(given&Numbers) | Numbers.If(given&Strings)
}

// KindsAfterAssign is the same for Assign. It gives no kind if that must fail.
func (e *Entry) KindsAfterAssign(given Kinds) Kinds {
	held := KindsOf(e.Value)
	given &^= Nothing
	fromText := Floats.If(held & Numbers)
	if e.Type != TypeAny {
		fromText = e.Type.kinds()
	}
	return held&given | given.If(held&Nothing) | (held & Numbers).If(given&Numbers) | fromText.If(given&Strings)
}

// Outcomes lists the different values that Assign may leave in an entry that is
// arbitrary, since the kind that it held decides. The error is for when there is none.
func (e *Entry) Outcomes(v Value, r Reading) (outcomes []Value, err error) {
	for kind := range KindList + 1 {
		if KindsOf(e.Value)&(1<<kind) == 0 {
			continue
		}
		trial := Entry{Value: Value{kind: kind}, Type: e.Type}
		err = trial.Assign(v, r)
		if err == nil && !slices.ContainsFunc(outcomes, trial.Value.Equal) {
			outcomes = append(outcomes, trial.Value)
		}
	}
	if len(outcomes) > 0 {
		return outcomes, nil
	}
	return nil, err
}
