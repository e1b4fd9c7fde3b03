version: 1
mission: ../../config/missions/door.yaml
ticks: [0s, 100ms, 900ms, 1s, 1500ms, 2500ms, 2600ms, 4s, 4100ms, 5500ms]

events:
  - {condition: IsDoorOpen, is: true}
  - {at: 500ms, condition: IsDoorOpen, is: false}
  - {at: 950ms, condition: IsDoorOpen, is: true}

expect:
  - result: FAILURE
