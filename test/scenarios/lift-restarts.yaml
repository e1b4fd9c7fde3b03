# The executive restarts in the lift's doors, and again while the locker opens. No step is done twice.
version: 1
mission: ../../config/missions/lift.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {topic: lift/open_at, message: {data: 0}, every: 400ms}
  - {at: {publish: CallLift, with: {data: 3}}, topic: lift/open_at, message: {data: 3}, every: 400ms}
  - {topic: jobs, message: {data: lab}}
  - {at: {goal: PassDoors}, delay: 300ms, do: restart}
  - {at: {call: OpenLocker}, do: restart}

duration: 20s
expect:
  - {publish: CallLift, count: 2}
  - {goal: PassDoors, count: 3}
  - {call: OpenLocker, count: 1}
  - {failed: OpenLocker, reason: in_doubt}
  - {publish: ReportFailed, with: {data: lab}}
