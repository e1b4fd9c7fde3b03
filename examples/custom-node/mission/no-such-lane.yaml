version: 1
mission: mission.yaml
blackboard: {lane: 4}

events:
  - {topic: emergency_stop, message: {data: false}}

expect:
  - never: {goal: DriveLane}
  - result: FAILURE
