# The controller keeps failing. Each recovery is tried once, mildest first.
version: 1
mission: ../../config/missions/nav2.yaml

events:
  - {topic: emergency_stop, message: {data: false}}

actions:
  ComputePathToPose: {succeed_after: 20ms, result: {path: {poses: [{x: 0, y: 0}, {x: 6, y: 0}]}}}
  FollowPath: {abort_after: 500ms}

expect:
  - order: [{call: ClearEntireCostmap}, {goal: BackUp}, {goal: Wait}, {goal: Spin}]
  - {goal: FollowPath, count: 5}
  - result: FAILURE
