version: 1
mission: visit.yaml
expect:
  - {succeeded: GoToPose, count: 4}
  - {node: get_loc, is: FAILURE, count: 1}
  - result: FAILURE
