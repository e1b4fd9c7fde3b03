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
    sources: all

invariants:
  - {while: DriveLane, holds: IsStopReleased}
  - {leaf: MarkDone, only_after: DriveLane}
