# The door closes before the server has accepted the goal, and the server then
# refuses two cancels. The goal is still stopped, and no other is sent until it is.
version: 1
mission: ../../config/missions/door.yaml

events:
  - {condition: IsDoorOpen, is: true}
  - {at: 100ms, condition: IsDoorOpen, is: false}
  - {at: 200ms, condition: IsDoorOpen, is: true}

actions:
  ApproachDoor:
    - {accept_after: 800ms, refuse_first: 2, succeed_after: never}
    - {succeed_after: 2s}

expect:
  - order: [{cancel: ApproachDoor}, {accepted: ApproachDoor}, {stopped: ApproachDoor}, {goal: ApproachDoor}]
  - {goal: ApproachDoor, count: 2}
  - result: SUCCESS
