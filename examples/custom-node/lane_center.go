package main

import "github.com/espalier-bt/espalier/executive"

var laneCenter = executive.Spec{
	ID:   "LaneCenter",
	Kind: executive.Action,
	Doc:  "Gives the y of the middle of a lane, in an aisle that is centred on y = 0. Fails if there is no such lane.",
	// A pure node uses only its ports, so verify can run its own code.
	Traits: executive.Traits{Effect: executive.Pure},
}

func buildLaneCenter(b *executive.Builder) executive.Behavior[executive.NoState] {
	lane := executive.Required[int](b, "lane", "the lane, counted from 1 on the right")
	lanes := executive.In(b, "lanes", 3, "how many lanes the aisle has")
	width := executive.In(b, "width", 0.5, "the width of a lane, in metres")
	y := executive.Out[float64](b, "y", "the middle of the lane, in metres")
	return executive.Behavior[executive.NoState]{
		Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
			number, count := lane.Get(c), lanes.Get(c)
			if number < 1 || number > count {
				return executive.Failure
			}
			middle := float64(count+1) / 2
			y.Set(c, (float64(number)-middle)*width.Get(c))
			return executive.Success
		},
	}
}
