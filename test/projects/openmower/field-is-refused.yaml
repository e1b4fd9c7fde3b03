version: 1
mission: mow.yaml
blackboard: {field_polygon: []}
actions:
  ComputeCoveragePath: {abort_after: 1s, result: {error_code: 803}}
expect:
  - never: {goal: FollowPath}
  - blackboard: {compute_coverage_error_code: 803}
  - result: FAILURE
