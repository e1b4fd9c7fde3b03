version: 1
mission: mission.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {name: pressed, at: {goal: GoTo}, delay: 500ms, topic: emergency_stop, message: {data: true}}
  - {at: pressed, delay: 1s, topic: emergency_stop, message: {data: false}}

expect:
  - {cancel: GoTo, within: 1ms, of: pressed}
  - {goal: GoTo, with: {pose: {y: 0.5}}, count: 2}
  - result: SUCCESS
