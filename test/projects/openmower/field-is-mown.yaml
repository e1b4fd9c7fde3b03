version: 1
mission: mow.yaml
blackboard:
  field_polygon: [coordinates: [{axis1: 0, axis2: 0}, {axis1: 5, axis2: 0}, {axis1: 5, axis2: 5}]]
actions:
  ComputeCoveragePath: {result: {nav_path: {poses: [{x: 1, y: 1}, {x: 4, y: 1}]}}}
  FollowPath: {succeed_after: 30s}
expect:
  - {goal: ComputeCoveragePath, with: {frame_id: map, polygons: [coordinates: [{axis1: 0}, {axis1: 5}, {axis2: 5}]]}, count: 1}
  - {goal: FollowPath, with: {controller_id: FollowPath, path: {poses: [{x: 1}, {x: 4}]}}, count: 1}
  - result: SUCCESS
