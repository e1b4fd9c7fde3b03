# An obstacle, the emergency stop and a silent laser each stop the robot. It resumes at the same waypoint.
version: 1
mission: ../../config/missions/patrol.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {topic: battery_state, message: {percentage: 0.9}, every: 1s}
  - {condition: IsWayClear, is: true}
  - {name: blocked, at: {goal: GoTo, with: {pose: {x: 2.5, y: 1.5}}}, delay: 300ms, condition: IsWayClear, is: false}
  - {name: clear, at: blocked, delay: 2s, condition: IsWayClear, is: true}
  - {name: pressed, at: clear, delay: 900ms, topic: emergency_stop, message: {data: true}}
  - {name: released, at: pressed, delay: 2s, topic: emergency_stop, message: {data: false}}
  - {name: laser_dies, at: released, delay: 600ms, condition: IsWayClear, is: unknown}
  - {name: laser_returns, at: laser_dies, delay: 2s, condition: IsWayClear, is: true}

expect:
  - {cancel: GoTo, within: 1ms, of: blocked}
  - {cancel: GoTo, within: 1ms, of: pressed}
  - {cancel: GoTo, within: 1ms, of: laser_dies}
  - {never: {goal: GoTo}, after: pressed, before: released}
  - {never: {goal: GoTo}, within: 290ms, of: released}
  - {goal: GoTo, with: {pose: {x: 2.5, y: 0}}, count: 1}
  - {goal: GoTo, with: {pose: {x: 2.5, y: 1.5}}, count: 4}
  - {goal: GoTo, with: {pose: {x: 0, y: 1.5}}, count: 1}
  - result: SUCCESS
