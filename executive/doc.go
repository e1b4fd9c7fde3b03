// Package executive runs behavior trees written in BehaviorTree.CPP's XML. It
// has no clock or goroutine, and a tick takes no lock and does no I/O.
//
// [Load] reads files into a [Document]. [Compile] checks one of its trees
// against a [Registry] and gives an immutable [Program]. A [Machine] holds all
// that changes, as plain data that a [Snapshot] can copy and compare.
//
// The built-in nodes are in package nodes. They use the same API as yours: see [Register].
package executive
