# Written by espalier verify. It fails for as long as this run breaks the invariant:
# ApproachDoor runs only while IsDoorOpen holds.
version: 1
mission: config/missions/door-hazard.yaml
duration: 120ms

events:
  - {at: 0s, condition: IsDoorOpen, is: true}
  - {at: 20ms, condition: IsDoorOpen, is: false}

actions:
  "*": {accept_after: 0s, succeed_after: never, stop_after: 0s}
services:
  "*": {reply_after: never}
