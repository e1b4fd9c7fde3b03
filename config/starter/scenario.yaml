# yaml-language-server: $schema=schemas/scenario.schema.json
version: 1
name: the robot stops when the door closes, and goes on when it opens
mission: mission.yaml

events:
  - {topic: door/open, message: {data: true}, every: 100ms}
  - {name: door_closes, at: {goal: WalkThrough}, delay: 500ms, topic: door/open, message: {data: false}, every: 100ms}
  - {name: door_opens, at: {cancel: WalkThrough}, delay: 2s, topic: door/open, message: {data: true}, every: 100ms}

actions:
  WalkThrough: {succeed_after: 3s}

expect:
  - {succeeded: Approach}
  - {cancel: WalkThrough, within: 100ms, of: door_closes}
  - {goal: Approach, within: 100ms, of: door_opens} # a halt rewinds the Sequence
  - result: SUCCESS
