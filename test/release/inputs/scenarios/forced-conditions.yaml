version: 1
mission: ../../config/missions/door.yaml

events:
  - {topic: door/open, message: {data: true}, every: 200ms}
  - {at: 300ms, condition: IsDoorOpen, is: false}
  - {at: 500ms, condition: IsDoorOpen, is: true}
  - {at: 700ms, condition: IsDoorOpen, is: unknown}
  - {at: 900ms, condition: IsDoorOpen, is: released}
  - {at: 1s, blackboard: {exit_x: 5.5}}
  - {at: 1100ms, do: pause}
  - {at: 1300ms, do: resume}

actions:
  "*": {succeed_after: 600ms, feedback: [{after: 100ms, message: {distance_remaining: 1.5}}]}

expect:
  - result: FAILURE
