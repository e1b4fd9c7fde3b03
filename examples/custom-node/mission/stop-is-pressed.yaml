version: 1
mission: mission.yaml

actions:
  DriveLane: {succeed_after: 2s}

events:
  - {topic: emergency_stop, message: {data: false}}
  - {name: pressed, at: {goal: DriveLane}, delay: 500ms, topic: emergency_stop, message: {data: true}}
  - {at: pressed, delay: 1s, topic: emergency_stop, message: {data: false}}

expect:
  - {cancel: DriveLane, within: 1ms, of: pressed}
  - {goal: DriveLane, with: {pose: {y: 0.5}}, count: 2}
  - {call: MarkDone, count: 1}
  - result: SUCCESS
