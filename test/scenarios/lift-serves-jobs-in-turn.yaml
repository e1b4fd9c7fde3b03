# Three jobs come at once, and one names no room. The other two are on one floor, so there is one ride.
version: 1
mission: ../../config/missions/lift.yaml
duration: 30s

events:
  - {topic: emergency_stop, message: {data: false}}
  - {topic: lift/open_at, message: {data: -99}, every: 100ms}
  - {at: 1s, topic: jobs, message: {data: ward_a}}
  - {at: 1500ms, topic: jobs, message: {data: attic}}
  - {at: 1500ms, topic: jobs, message: {data: ward_b}}
  - {at: {publish: CallLift, with: {data: 0}}, delay: 3s, topic: lift/open_at, message: {data: 0}, every: 100ms}
  - {at: {publish: CallLift, with: {data: 2}}, delay: 5s, topic: lift/open_at, message: {data: 2}, every: 100ms}

expect:
  - order:
      - {goal: PassDoors, with: {pose: {x: 0}}}
      - {goal: PassDoors, with: {pose: {x: 2}}}
      - {goal: GoTo, with: {pose: {x: 8, y: 3}}}
      - {publish: ReportDone, with: {data: ward_a}}
      - {goal: GoTo, with: {pose: {x: 8, y: -3}}}
      - {publish: ReportDone, with: {data: ward_b}}
  - {publish: CallLift, count: 2}
  - {call: OpenLocker, count: 2}
  - blackboard: {floor: 2}
  - result: RUNNING
