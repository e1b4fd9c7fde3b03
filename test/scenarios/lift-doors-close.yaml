# The doors close as the robot enters. It stops, and calls the lift again. That never comes.
version: 1
mission: ../../config/missions/lift.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {topic: lift/open_at, message: {data: 0}, every: 400ms}
  - {topic: jobs, message: {data: lab}}
  - {name: closes, at: {goal: PassDoors}, delay: 300ms, topic: lift/open_at, message: {data: -99}, every: 400ms}

expect:
  - {cancel: PassDoors, within: 1ms, of: closes}
  - {goal: PassDoors, count: 1}
  - {publish: CallLift, count: 3}
  - never: {call: OpenLocker}
  - result: FAILURE
