# Pass through a door, and stop whenever it is not known to be open.
version: 1
tree: ../trees/door.xml
tick_rate: 50
blackboard: {approach_x: 2.5, exit_x: 6.0}

conditions:
  IsDoorOpen:
    topic: door/open
    type: std_msgs/msg/Bool
    when: data
    max_age: 500ms

actions:
  ApproachDoor:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    resource: base
    also_cancel: [follow_path, spin, backup] # Nav2 can lose a cancel on its way to these
    goal: {pose: {header: {frame_id: map}, pose: {position: {x: "{approach_x}"}}}}
  WalkThrough:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    resource: base
    also_cancel: [follow_path, spin, backup]
    goal: {pose: {header: {frame_id: map}, pose: {position: {x: "{exit_x}"}}}}
    feedback: {distance_remaining: "{remaining}"}

locks:
  base: {topic: base/lock} # for twist_mux: false only while a leaf holds the base

invariants:
  - {while: ApproachDoor, holds: IsDoorOpen}
  - {while: WalkThrough, holds: IsDoorOpen}
