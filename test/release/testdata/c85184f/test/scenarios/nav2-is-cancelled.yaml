# Another client cancels the path. That is no arrival, and the robot does not set off again.
version: 1
mission: ../../config/missions/nav2.yaml

events:
  - {topic: emergency_stop, message: {data: false}}

actions:
  ComputePathToPose: {succeed_after: 20ms, result: {path: {poses: [{x: 0, y: 0}, {x: 6, y: 0}]}}}
  FollowPath: {preempt_after: 500ms}

expect:
  - {failed: FollowPath, reason: canceled}
  - {goal: FollowPath, count: 1}
  - result: FAILURE
