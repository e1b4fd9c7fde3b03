# Drive to a door with Nav2, get it opened, pass while it is open, and report the delivery once.
version: 1
tree: ../trees/delivery.xml
blackboard:
  before_door: {x: 2.5, y: 0}
  beyond_door: {x: 5, y: 0}
  desk: {x: 6, y: 0}
  door_x: 4.0
  gave_up: false

conditions:
  IsStopReleased:
    topic: emergency_stop
    type: std_msgs/msg/Bool
    qos: latched                     # for a stop that repeats its state, use max_age in place of this
    when: "!data"
    sources: all                     # no publisher can release another's stop
    hold_for: 300ms
  IsDoorOpen:
    topic: door/open
    type: std_msgs/msg/Bool
    when: data
    max_age: 500ms
    give_up_after: 30s
  IsPastDoor:
    pose: {of: base_link, in: map}
    when: x > door_x + 0.3
    max_age: 1s
    give_up_after: 30s

actions:
  GoTo:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    resource: base                   # as for Nav2's BackUp node, which needs no binding
    also_cancel: [follow_path, spin, backup] # Nav2 can lose a cancel on its way to these
    goal: {pose: "{pose}"}

services:
  RequestDoor:
    service: door/request_open
    type: std_srvs/srv/Trigger
    success_when: success

publishers:
  Notify:
    topic: notify
    type: std_msgs/msg/String
    message: {data: Your delivery has arrived.}
  SafeStop:
    topic: cmd_vel
    type: geometry_msgs/msg/Twist    # all zero; from Kilted on, Nav2's bases take TwistStamped

locks:
  base: {topic: base/lock} # for twist_mux: false only while a leaf holds the base

invariants:
  - {while: GoTo, holds: IsStopReleased}
  - {while: BackUp, holds: IsStopReleased}
  - {while: PassDoor, holds: IsDoorOpen}
  - {leaf: Notify, only_after: DriveToDesk}
  - {at_most_once: Notify}
  - {at_most_once: SafeStop}
