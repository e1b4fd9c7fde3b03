# A robot that cannot reach its dock does not patrol on a low battery.
version: 1
mission: ../../config/missions/patrol.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {condition: IsWayClear, is: true}
  - {topic: battery_state, message: {percentage: 0.2}, every: 1s}

actions:
  Dock: {abort_after: 1s}

expect:
  - {goal: Dock, count: 3}
  - never: {goal: GoTo}
  - result: FAILURE
