package model

import "math"

// Point is x and y in the map frame.
type Point [2]float64

// Pose is a position and a heading.
type Pose struct {
	X   float64 `yaml:"x" json:"x"`
	Y   float64 `yaml:"y" json:"y"`
	Yaw float64 `yaml:"yaw" json:"yaw"`
}

// Segment is a wall with no thickness.
type Segment struct {
	From Point `yaml:"from" json:"from"`
	To   Point `yaml:"to" json:"to"`
}

func (p Pose) point() Point { return Point{p.X, p.Y} }

// ahead is the point at a signed distance along the heading.
func (p Pose) ahead(distance float64) Point {
	sin, cos := math.Sincos(p.Yaw)
	return Point{p.X + distance*cos, p.Y + distance*sin}
}

func (p Point) minus(q Point) Point      { return Point{p[0] - q[0], p[1] - q[1]} }
func (p Point) dot(q Point) float64      { return p[0]*q[0] + p[1]*q[1] }
func (p Point) cross(q Point) float64    { return p[0]*q[1] - p[1]*q[0] }
func (p Point) distance(q Point) float64 { return math.Sqrt(p.minus(q).dot(p.minus(q))) }
func (p Point) bearing(q Point) float64  { return math.Atan2(q[1]-p[1], q[0]-p[0]) }

func (p Point) towards(q Point, fraction float64) Point {
	return Point{p[0] + (q[0]-p[0])*fraction, p[1] + (q[1]-p[1])*fraction}
}

func (s Segment) distance(p Point) float64 {
	along := s.To.minus(s.From)
	if along == (Point{}) {
		return p.distance(s.From)
	}
	return p.distance(s.From.towards(s.To, clamp(p.minus(s.From).dot(along)/along.dot(along), 0, 1)))
}

// hit is how far a ray with a unit direction travels to the segment, or +Inf.
func (s Segment) hit(origin, direction Point) float64 {
	along, offset := s.To.minus(s.From), s.From.minus(origin)
	sine := direction.cross(along)
	travel, fraction := offset.cross(along)/sine, offset.cross(direction)/sine
	if travel >= 0 && fraction >= 0 && fraction <= 1 {
		return travel
	}
	return math.Inf(1)
}

func (o Obstacle) distance(p Point) float64 { return p.distance(o.At) - o.Radius }

func (o Obstacle) hit(origin, direction Point) float64 {
	offset := o.At.minus(origin)
	travel, miss := offset.dot(direction), offset.cross(direction)
	if travel < 0 || math.Abs(miss) > o.Radius {
		return math.Inf(1)
	}
	return travel - math.Sqrt(o.Radius*o.Radius-miss*miss)
}

func (d Door) segment() Segment { return Segment{d.From, d.To} }

func clamp(x, low, high float64) float64 { return max(low, min(high, x)) }

// wrap brings an angle into [-pi, pi].
func wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }

// nearestSolid is the distance from p to the closest solid thing, and that thing's name.
func (m *Model) nearestSolid(p Point, mappedOnly bool) (distance float64, name string) {
	distance = math.Inf(1)
	consider := func(d float64, what string) {
		if d < distance {
			distance, name = d, what
		}
	}
	for _, wall := range m.world.Walls {
		consider(wall.distance(p), "wall")
	}
	if m.world.Door != nil && !m.state.DoorOpen {
		consider(m.world.Door.segment().distance(p), "door")
	}
	for _, o := range m.world.Obstacles {
		if !o.Absent && (!mappedOnly || !o.Unmapped) {
			consider(o.distance(p), o.Name)
		}
	}
	return distance, name
}

// The laser sits at the robot's centre. Beam 0 points backwards and beam ScanBeams/2 ahead.
const (
	ScanBeams = 180
	ScanRange = 5.0
)

// Scan gives the laser's ranges, anticlockwise, with +Inf where nothing is in range.
func (m *Model) Scan() []float32 {
	ranges := make([]float32, ScanBeams)
	origin := m.state.Pose.point()
	for i := range ranges {
		direction := Pose{Yaw: m.state.Pose.Yaw - math.Pi + 2*math.Pi*float64(i)/ScanBeams}.ahead(1)
		nearest := math.Inf(1)
		for _, wall := range m.world.Walls {
			nearest = min(nearest, wall.hit(origin, direction))
		}
		if m.world.Door != nil && !m.state.DoorOpen {
			nearest = min(nearest, m.world.Door.segment().hit(origin, direction))
		}
		for _, o := range m.world.Obstacles {
			if !o.Absent {
				nearest = min(nearest, o.hit(origin, direction))
			}
		}
		if nearest > ScanRange {
			nearest = math.Inf(1)
		}
		ranges[i] = float32(nearest)
	}
	return ranges
}
