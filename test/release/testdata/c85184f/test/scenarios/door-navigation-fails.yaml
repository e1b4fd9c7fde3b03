# Each of the three attempts fails in another way, and the mission gives up.
version: 1
mission: ../../config/missions/door.yaml

events:
  - {condition: IsDoorOpen, is: true}

actions:
  ApproachDoor:
    - {reject_after: 10ms}
    - {succeed_after: 2s}
  WalkThrough:
    - {abort_after: 1s}
    - {die_after: 1s}

expect:
  - order:
      - {failed: ApproachDoor, reason: rejected}
      - {failed: WalkThrough, reason: aborted}
      - {failed: WalkThrough, reason: server_lost}
  - result: FAILURE
