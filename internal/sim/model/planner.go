package model

import (
	"container/heap"
	"fmt"
	"math"
	"slices"
)

// ComputePathToPose's error codes. ComputePathThroughPoses's are 100 higher.
const (
	codeStartOutsideMap = 203
	codeGoalOutsideMap  = 204
	codeStartOccupied   = 205
	codeGoalOccupied    = 206
	codePlannerTimeout  = 207
	codeNoValidPath     = 208
	codeNoViapoints     = 309
)

const (
	cellSize = 0.1
	// A path keeps minMargin from everything, and easyMargin where it can.
	minMargin  = 0.05
	easyMargin = 0.3
	maxCells   = 200_000
)

// PlanTask plans through the goals in order. A nil start is the robot's pose.
func PlanTask(start *Pose, goals []Pose, throughPoses bool) Task {
	task := Task{step: func(m *Model, g *Goal, _ float64) (twist, *Ending) {
		if len(goals) == 0 {
			return twist{}, abort(codeNoViapoints, "no goals were given")
		}
		from := m.state.Pose
		if start != nil {
			from = *start
		}
		var whole []Pose
		for _, goal := range goals {
			leg, failure := m.plan(from, goal)
			if failure != nil {
				if throughPoses {
					failure.Code += 100
				}
				return twist{}, failure
			}
			whole, from = append(whole, leg...), goal
		}
		g.Path = whole
		return twist{}, succeed()
	}}
	if len(goals) > 0 {
		task.target = &goals[len(goals)-1]
	}
	return task
}

// CheckPath says whether the rest of a path is free on the map, and which poses are not.
func (m *Model) CheckPath(service string, path []Pose) (valid bool, blocked []int32) {
	for i := nearestPose(path, m.state.Pose.point()); i < len(path); i++ {
		if m.margin(path[i].point()) < 0 {
			blocked = append(blocked, int32(i))
		}
	}
	valid = len(path) > 0 && len(blocked) == 0
	m.record(Record{Type: RecordCall, Name: service, Text: fmt.Sprintf("valid: %t", valid)})
	return valid, blocked
}

// margin is the room that the map leaves round a robot at p.
func (m *Model) margin(p Point) float64 {
	gap, _ := m.nearestSolid(p, true)
	return gap - m.world.Robot.Radius
}

func onMap(p Point) bool { return math.Abs(p[0]) <= mapReach && math.Abs(p[1]) <= mapReach }

func (m *Model) plan(start, goal Pose) ([]Pose, *Ending) {
	switch {
	case !onMap(start.point()):
		return nil, abort(codeStartOutsideMap, "the start is outside the map")
	case !onMap(goal.point()):
		return nil, abort(codeGoalOutsideMap, "the goal is outside the map")
	case m.margin(start.point()) < 0:
		return nil, abort(codeStartOccupied, "the start is occupied")
	case m.margin(goal.point()) < 0:
		return nil, abort(codeGoalOccupied, "the goal is occupied")
	}
	corners, failure := m.search(start.point(), goal.point())
	if failure != nil {
		return nil, failure
	}
	var path []Pose
	for i := 0; i < len(corners)-1; {
		j := i + 1
		for j+1 < len(corners) && m.isClear(corners[i], corners[j+1]) {
			j++
		}
		pieces := math.Ceil(corners[i].distance(corners[j])/cellSize - 1e-6)
		for k := 0.0; k < pieces; k++ {
			p := corners[i].towards(corners[j], k/pieces)
			path = append(path, Pose{p[0], p[1], corners[i].bearing(corners[j])})
		}
		i = j
	}
	return append(path, goal), nil
}

// isClear says whether the straight line from a to b is well clear of everything.
func (m *Model) isClear(a, b Point) bool {
	length := a.distance(b)
	for d := 0.0; d < length; {
		spare := m.margin(a.towards(b, d/length)) - easyMargin
		if spare < 0 {
			return false
		}
		d += max(spare, cellSize)
	}
	return true
}

type cell [2]int

// search is A* on a grid laid with a cell at the start.
func (m *Model) search(start, goal Point) ([]Point, *Ending) {
	at := func(c cell) Point { return Point{start[0] + float64(c[0])*cellSize, start[1] + float64(c[1])*cellSize} }
	// A robot that has stopped close to something must still be able to leave.
	needed := min(minMargin, m.margin(start), m.margin(goal))
	cameFrom := map[cell]cell{}
	open := &frontier{{}}
	for open.Len() > 0 {
		visit := heap.Pop(open).(candidate)
		if _, seen := cameFrom[visit.cell]; seen {
			continue
		}
		cameFrom[visit.cell] = visit.from
		if len(cameFrom) > maxCells {
			return nil, abort(codePlannerTimeout, "the search took too long")
		}
		if at(visit.cell).distance(goal) < cellSize {
			points := []Point{goal}
			for c := visit.from; c != (cell{}); c = cameFrom[c] {
				points = append(points, at(c))
			}
			points = append(points, start)
			slices.Reverse(points)
			return points, nil
		}
		for _, d := range []cell{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}} {
			next := cell{visit.cell[0] + d[0], visit.cell[1] + d[1]}
			if _, seen := cameFrom[next]; seen || !onMap(at(next)) {
				continue
			}
			if margin := m.margin(at(next)); margin >= needed {
				cost := visit.cost + at(next).distance(at(visit.cell))*(1+20*max(0, easyMargin-margin))
				heap.Push(open, candidate{next, visit.cell, cost, cost + at(next).distance(goal)})
			}
		}
	}
	return nil, abort(codeNoValidPath, "there is no way to the goal")
}

type candidate struct {
	cell, from     cell
	cost, estimate float64
}

type frontier []candidate

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].estimate < f[j].estimate }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(c any)        { *f = append(*f, c.(candidate)) }
func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
