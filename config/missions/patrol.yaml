# Visit waypoints with Nav2. Stop for the emergency stop and for obstacles, and recharge when the battery is low.
version: 1
tree: ../trees/patrol.xml
blackboard:
  waypoints:
    - {x: 2.5, y: 0, yaw: 1.57}
    - {x: 2.5, y: 1.5, yaw: 3.14}
    - {x: 0, y: 1.5, yaw: -1.57}
  recharging: false
  docked: false

conditions:
  IsStopReleased:
    topic: emergency_stop
    type: std_msgs/msg/Bool
    qos: latched                     # for a stop that repeats its state, use max_age in place of this
    when: "!data"
    sources: all                     # no publisher can release another's stop
    hold_for: 300ms
  IsWayClear:
    topic: scan
    type: sensor_msgs/msg/LaserScan
    when: min(ranges[75:106]) > 0.8  # 30 degrees to each side, for 180 beams of which beam 90 points ahead
    max_age: 500ms
    hold_for: 500ms
  # The gap between these two keeps the robot from flapping at one threshold.
  IsBatteryOk:
    topic: battery_state
    type: sensor_msgs/msg/BatteryState
    when: percentage > 0.25
    max_age: 2s
  IsCharged:
    topic: battery_state
    type: sensor_msgs/msg/BatteryState
    when: percentage >= 0.8
    max_age: 2s

actions:
  GoTo:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    resource: base
    also_cancel: [follow_path, spin, backup] # Nav2 can lose a cancel on its way to these
    goal: {pose: "{pose}"}
  Dock:
    action: dock_robot
    type: nav2_msgs/action/DockRobot
    resource: base
    goal: {dock_id: home}
  Undock:
    action: undock_robot
    type: nav2_msgs/action/UndockRobot
    resource: base

locks:
  base: {topic: base/lock} # for twist_mux: false only while a leaf holds the base

invariants:
  - {while: GoTo, holds: IsStopReleased}
  - {while: GoTo, holds: IsWayClear}
  - {while: GoTo, holds: IsBatteryOk}
  - {while: Dock, holds: IsStopReleased}
  - {while: Undock, holds: IsStopReleased}
  - {never_together: [GoTo, Dock]}
  - {leaf: Undock, only_after: IsCharged}
  - {when: "!IsBatteryOk && !docked", eventually: Dock, given: IsStopReleased}
