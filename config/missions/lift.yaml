# Take jobs in turn. For each, ride the lift to the room's floor, drive to the room, and open the locker once.
version: 1
tree: ../trees/lift.xml
blackboard:
  rooms:
    pharmacy: {floor: 0, pose: {x: 6, y: 0}}
    ward_a: {floor: 2, pose: {x: 8, y: 3, yaw: 1.57}}
    ward_b: {floor: 2, pose: {x: 8, y: -3, yaw: -1.57}}
    lab: {floor: 3, pose: {x: 5, y: 2}}
  lobby: {x: 2, y: 0, yaw: 3.14}
  cabin: {x: 0, y: 0}
  floor: 0       # where the robot is
  arrived: false # at the room of this job
  opened: false  # the locker, for this job
inputs: [floor]

conditions:
  HasJob:
    topic: jobs                      # the name of a room
    type: std_msgs/msg/String
    when: has(rooms, data)           # any other is dropped, with a warning
    queue: 10
    store: {data: "{room}"}
  IsStopReleased:
    topic: emergency_stop
    type: std_msgs/msg/Bool
    qos: latched
    when: "!data"
    sources: all
    hold_for: 300ms
  IsLiftOpen:
    topic: lift/open_at              # the floor at which its doors are open, or -99
    type: std_msgs/msg/Int32
    when: data == level
    max_age: 500ms

actions:
  GoTo:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    resource: base
    also_cancel: [follow_path, spin, backup]
    goal: {pose: "{pose}"}

services:
  OpenLocker: {service: locker/open, type: std_srvs/srv/Trigger, success_when: success}

publishers:
  # To say one of these twice after a restart does no harm, and to lose one would.
  CallLift: {topic: lift/call, type: std_msgs/msg/Int32, message: {data: "{level}"}, on_restart: repeat}
  ReportDone: {topic: jobs/done, type: std_msgs/msg/String, message: {data: "{room}"}, on_restart: repeat}
  ReportFailed: {topic: jobs/failed, type: std_msgs/msg/String, message: {data: "{room}"}, on_restart: repeat}

locks:
  base: {topic: base/lock}

invariants:
  - {while: GoTo, holds: IsStopReleased}
  - {while: PassDoors, holds: IsLiftOpen}
  - {while: OpenLocker, holds: "arrived && !opened"}
