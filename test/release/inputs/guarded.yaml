# One goal under a latched emergency stop, and a second tree for a managed node's second job.
version: 1
tree: guarded.xml
tick_rate: 20
blackboard: {x: 1.0}

conditions:
  IsStopReleased: {topic: emergency_stop, type: std_msgs/msg/Bool, qos: latched, when: "!data"}

actions:
  GoTo:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    server_timeout: 1m
    accept_timeout: 1m
    goal: {pose: {header: {frame_id: map}, pose: {position: {x: "{x}"}}}}
