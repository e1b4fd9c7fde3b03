# yaml-language-server: $schema=schemas/scenario.schema.json
version: 1
name: the robot stops when the door closes
mission: mission.yaml

events:
  - {topic: door/open, message: {data: true}, every: 100ms}
  - {name: door_closes, at: {goal: WalkThrough}, delay: 500ms, topic: door/open, message: {data: false}, every: 100ms}

actions:
  WalkThrough: {succeed_after: 3s}

expect:
  - {succeeded: Approach}
  - {cancel: WalkThrough, within: 100ms, of: door_closes}
  - result: FAILURE
