package value

// Arbitrary stands for any value or none, while a tree is verified. Outside a
// probe nothing makes one. It is of KindNone, so that any write replaces it.
func Arbitrary() Value { return Value{bits: 1} }

// IsArbitrary reports whether v is Arbitrary.
func IsArbitrary(v Value) bool { return v.kind == KindNone && v.bits == 1 }
