version: 1
mission: naive.yaml
services:
  LookForObject: {response: {success: false}}
expect:
  - {goal: go_to_location4, with: {pose: {x: 2.75, y: 2.5}}}
  - {call: LookForObject, count: 4}
  - result: FAILURE
