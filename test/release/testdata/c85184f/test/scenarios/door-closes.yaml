# The door closes while the robot walks through it. The hazard tree fails this:
#   espalier test test/scenarios/door-closes.yaml --mission config/missions/door-hazard.yaml
version: 1
mission: ../../config/missions/door.yaml

events:
  - {topic: door/open, message: {data: true}, every: 100ms}
  - {name: door_closes, at: {goal: WalkThrough}, delay: 500ms, topic: door/open, message: {data: false}, every: 100ms}
  - {name: door_reopens, at: door_closes, delay: 2s, topic: door/open, message: {data: true}, every: 100ms}

actions:
  ApproachDoor: {succeed_after: 2500ms}
  WalkThrough: {succeed_after: 3500ms, stop_after: 400ms}

expect:
  - {cancel: WalkThrough, within: 100ms, of: door_closes}
  - {never: {goal: navigate_to_pose}, after: door_closes, before: door_reopens}
  - {goal: WalkThrough, with: {pose: {x: 6}}, count: 2}
  - result: SUCCESS
