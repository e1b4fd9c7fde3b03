// Package msgs reads ROS 2 interface definitions at run time, and reads and
// writes their messages as CDR. It needs no ROS install and no generated code.
//
// A [Registry] finds a [Type], a [Service] or an [Action] by name. A Type
// builds a [Message] from Go values, or decodes one from a payload.
//
// # Values
//
// A field reads as bool, int64 (every signed integer), uint64 (every unsigned
// integer, byte and char), float64, string or *Message. An array or sequence
// reads as a slice of its own element type: []bool, []byte, []int8 to
// []uint64, []float32, []float64, []string or []*Message.
//
// # Paths
//
// A path names a field through nested messages and arrays, as in
// "pose.position.x" or "poses[2].header.frame_id".
package msgs
