version: 1
tree: tree.xml
blackboard: {x: 0}
conditions:
  IsOpen: {topic: open, type: std_msgs/msg/Bool, when: data}
actions:
  Go: {action: go, type: nav2_msgs/action/NavigateToPose, goal: {pose: {x: "{x}"}}, feedback: {distance_remaining: "{left}"}}
services:
  Unlock: {service: unlock, type: std_srvs/srv/Trigger}
publishers:
  Say: {topic: say, type: std_msgs/msg/String, message: {data: done}}
