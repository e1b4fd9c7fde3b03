# Puts as much as it can in a snapshot: goals, a call, TF, odometry, conditions, invariants, entries of each kind.
version: 1
tree: busy.xml
tick_rate: 20
blackboard:
  goal: {x: 6, y: 0, yaw: 0}
  rooms: [kitchen, hall]
  limit: 0.1
  calls: 0

conditions:
  IsStopReleased: {topic: emergency_stop, type: std_msgs/msg/Bool, qos: latched, when: "!data", hold_for: 300ms}
  IsBatteryOk: {topic: battery_state, type: sensor_msgs/msg/BatteryState, when: percentage > limit, max_age: 3s}
  IsInRoom: {pose: {of: base_link, in: map}, when: x < 20, max_age: 3s}
  IsAlarmRaised: {topic: alarm, type: std_msgs/msg/Bool, when: data, on_unknown: failure}

services:
  AskSlowly: {service: slow, type: std_srvs/srv/Trigger, server_timeout: 1m, reply_timeout: 1m}

publishers:
  Notify: {topic: notify, type: std_msgs/msg/String, message: {data: Started.}}

invariants:
  - {while: FollowPath, holds: IsStopReleased}
  - {leaf: FollowPath, only_after: Notify}
  - {at_most_once: Notify}
