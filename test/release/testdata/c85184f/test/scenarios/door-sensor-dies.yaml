# Silence is not permission: the robot stops once the last sample is 500 ms old.
version: 1
mission: ../../config/missions/door.yaml
duration: 10s

events:
  - {topic: door/open, message: {data: true}, every: 100ms}
  - {name: sensor_dies, at: 1s, topic: door/open, is: silent}

actions:
  ApproachDoor: {succeed_after: 2500ms}

expect:
  - {cancel: ApproachDoor, within: 500ms, of: sensor_dies}
  - {never: {goal: navigate_to_pose}, after: sensor_dies}
  - result: RUNNING
