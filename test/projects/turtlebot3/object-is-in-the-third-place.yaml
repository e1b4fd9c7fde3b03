# The first place cannot be reached, and the second is empty.
version: 1
mission: search.yaml
actions:
  GoToPose: [{abort_after: 1s}, {succeed_after: 5s}]
services:
  LookForObject: [{response: {success: false}}, {response: {success: true}}]
expect:
  - order:
      - {goal: GoToPose, with: {pose: {x: -1, y: -0.5, yaw: -2.25}}}
      - {goal: GoToPose, with: {pose: {x: 0.5, y: 4}}}
      - {goal: GoToPose, with: {pose: {x: 4, y: 0.5}}}
  - {goal: GoToPose, count: 3}
  - {call: LookForObject, count: 2}
  - result: SUCCESS
