version: 1
tree: restless.xml
interfaces: [interfaces]
blackboard: {laps: 0}
conditions:
  IsOpen: {topic: door, type: test_msgs/msg/Door, when: open, max_age: 350ms, hold_for: 50ms, store: "{door}"}
  IsNear: {pose: {of: base_link}, when: x < 2, max_age: 1s}
  HasTicket: {topic: ticket, type: std_msgs/msg/Int32, when: data > 0}
actions:
  Rest: {action: rest, type: nav2_msgs/action/Wait}
  Go: {action: go, type: nav2_msgs/action/NavigateToPose, goal: {pose: {x: "{laps}", y: 1}}, result: "{arrival}"}
services:
  Unlock: {service: unlock, type: std_srvs/srv/Trigger}
publishers:
  Say: {topic: said, type: test_msgs/msg/Door, message: "{door}"}
streams:
  Creep: {topic: cmd_vel, type: geometry_msgs/msg/Twist, message: {linear: {x: "{laps}"}}, duration: 70ms, resource: go}
locks:
  go: {topic: lock, rate: 2}
