# A new path replaces the goal without a cancel. The emergency stop cancels it, and the robot then plans afresh.
version: 1
mission: ../../config/missions/nav2.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {name: pressed, at: {goal: FollowPath, nth: 2}, delay: 500ms, topic: emergency_stop, message: {data: true}}
  - {name: released, at: pressed, delay: 3s, topic: emergency_stop, message: {data: false}}

actions:
  ComputePathToPose:
    - {succeed_after: 20ms, result: {path: {poses: [{x: 0, y: 0}, {x: 6, y: 0}]}}}
    - {succeed_after: 20ms, result: {path: {poses: [{x: 1, y: 0}, {x: 6, y: 0}]}}}
  FollowPath: {succeed_after: 4s}

expect:
  - {never: {cancel: FollowPath}, before: pressed}
  - {cancel: FollowPath, within: 1ms, of: pressed}
  - order: [released, {goal: ComputePathToPose, with: {goal: {x: 6, y: 0}}}, {goal: FollowPath}]
  - {goal: FollowPath, count: 3}
  - result: SUCCESS
