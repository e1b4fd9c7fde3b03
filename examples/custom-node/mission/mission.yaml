# Drive down one lane of an aisle, under an emergency stop.
version: 1
tree: tree.xml
blackboard: {lane: 3}

conditions:
  IsStopReleased:
    topic: emergency_stop
    type: std_msgs/msg/Bool
    qos: latched
    when: "!data"

actions:
  GoTo:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    goal: {pose: {x: 3, y: "{y}", yaw: 0}}

invariants:
  - {while: GoTo, holds: IsStopReleased}
