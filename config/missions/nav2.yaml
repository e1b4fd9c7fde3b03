# Plan and follow a path with Nav2's servers, in place of its bt_navigator, under an emergency stop.
# Nav2's nodes need no bindings.
version: 1
tree: ../trees/nav2.xml
blackboard:
  goal: {x: 6, y: 0, yaw: 0}

conditions:
  IsStopReleased:
    topic: emergency_stop
    type: std_msgs/msg/Bool
    qos: latched                     # for a stop that repeats its state, use max_age in place of this
    when: "!data"
    sources: all                     # no publisher can release another's stop
    hold_for: 300ms

locks:
  base: {topic: base/lock} # for twist_mux: false only while a leaf holds the base

invariants:
  - {while: FollowPath, holds: IsStopReleased}
  - {while: BackUp, holds: IsStopReleased}
  - {while: Spin, holds: IsStopReleased}
  - {never_together: [FollowPath, BackUp]}
  - {never_together: [FollowPath, Spin]}
