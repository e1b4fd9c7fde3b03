package demo

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/internal/sim/model"
)

const (
	floorColumns = 56
	floorRows    = 10
	floorIndent  = "         "
)

// topView is the simulated world, seen from above.
type topView struct {
	world   model.World
	state   model.State
	crashed bool
}

func (f *topView) take(r *model.Record) {
	if r.World != nil {
		f.world = *r.World
	}
	if r.State != nil {
		f.state = *r.State
	}
	f.crashed = f.crashed || r.Type == model.RecordCollision
	for i := range f.world.Obstacles {
		if obstacle := &f.world.Obstacles[i]; obstacle.Name == r.Obstacle {
			obstacle.Absent = r.Do == model.RemoveObstacle
		}
	}
}

// draw gives a map, if the world has walls, and then a line on the robot.
func (f *topView) draw() []string {
	status := fmt.Sprintf("%srobot x=%.2f y=%.2f, %.2f m/s", floorIndent, f.state.Pose.X, f.state.Pose.Y, f.state.Speed)
	for _, note := range []struct {
		shown bool
		text  string
	}{
		{f.world.Door != nil && f.state.DoorOpen, "door open"},
		{f.world.Door != nil && !f.state.DoorOpen, "door closed"},
		{f.world.Dock != nil, fmt.Sprintf("battery %.0f%%", 100*f.state.Battery)},
		{f.state.EmergencyStop, "EMERGENCY STOP"},
		{f.world.Walls != nil && f.crashed, "COLLISION"},
		{!f.state.PrimaryOnline, "primary silent"},
	} {
		if note.shown {
			status += "; " + note.text
		}
	}
	if f.world.Walls == nil {
		return []string{status}
	}
	return append(f.drawMap(), status)
}

func (f *topView) drawMap() []string {
	g := newGrid(f.world.Walls)
	for _, wall := range f.world.Walls {
		g.line(wall.From, wall.To, '#')
	}
	if door := f.world.Door; door != nil && f.state.DoorOpen {
		g.line(door.From, door.To, ':')
	} else if door != nil {
		g.line(door.From, door.To, '█')
	}
	for _, obstacle := range f.world.Obstacles {
		if !obstacle.Absent {
			g.set(obstacle.At, 'O')
		}
	}
	if dock := f.world.Dock; dock != nil {
		g.set(model.Point{dock.X, dock.Y}, 'D')
	}
	robot := []rune(">^<v")[int(math.Round(f.state.Pose.Yaw/(math.Pi/2)))&3]
	if f.crashed {
		robot = 'X'
	}
	g.set(model.Point{f.state.Pose.X, f.state.Pose.Y}, robot)
	lines := make([]string, len(g.cells))
	for i, row := range g.cells {
		lines[i] = strings.TrimRight(floorIndent+string(row), " ")
	}
	return lines
}

// grid maps metres to characters, which are twice as tall as wide.
type grid struct {
	left, top, columnsPerMetre float64
	cells                      [][]rune
}

func newGrid(walls []model.Segment) *grid {
	var xs, ys []float64
	for _, wall := range walls {
		xs, ys = append(xs, wall.From[0], wall.To[0]), append(ys, wall.From[1], wall.To[1])
	}
	g := &grid{left: slices.Min(xs), top: slices.Max(ys)}
	width, height := slices.Max(xs)-g.left, g.top-slices.Min(ys)
	g.columnsPerMetre = min(6, floorColumns/max(width, 1), 2*floorRows/max(height, 1))
	for range int(math.Round(height*g.columnsPerMetre/2)) + 1 {
		g.cells = append(g.cells, []rune(strings.Repeat(" ", floorColumns+1)))
	}
	return g
}

func (g *grid) set(p model.Point, mark rune) {
	row, column := int(math.Round((g.top-p[1])*g.columnsPerMetre/2)), int(math.Round((p[0]-g.left)*g.columnsPerMetre))
	if row >= 0 && row < len(g.cells) && column >= 0 && column <= floorColumns {
		g.cells[row][column] = mark
	}
}

func (g *grid) line(from, to model.Point, mark rune) {
	const steps = 2 * floorColumns
	for i := range steps + 1 {
		along := float64(i) / steps
		g.set(model.Point{from[0] + along*(to[0]-from[0]), from[1] + along*(to[1]-from[1])}, mark)
	}
}
