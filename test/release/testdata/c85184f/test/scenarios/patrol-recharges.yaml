# The battery wavers round its low mark, and the stop is pressed on the dock. The robot docks once, and charges fully.
version: 1
mission: ../../config/missions/patrol.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {condition: IsWayClear, is: true}
  - {topic: battery_state, message: {percentage: 0.3}, every: 1s}
  - {name: low, at: {goal: GoTo, nth: 2}, delay: 300ms, topic: battery_state, message: {percentage: 0.24}}
  - {at: low, delay: 100ms, topic: battery_state, message: {percentage: 0.26}}
  - {at: low, delay: 200ms, topic: battery_state, message: {percentage: 0.24}}
  - {at: low, delay: 300ms, topic: battery_state, message: {percentage: 0.5}, every: 1s}
  - {name: pressed, at: {succeeded: Dock}, delay: 1s, topic: emergency_stop, message: {data: true}}
  - {at: pressed, delay: 1s, topic: emergency_stop, message: {data: false}}
  - {name: charged, at: pressed, delay: 1m, topic: battery_state, message: {percentage: 0.81}, every: 1s}

expect:
  - {cancel: GoTo, within: 1ms, of: low}
  - order: [{stopped: GoTo}, {goal: Dock}, charged, {goal: Undock}, {goal: GoTo, with: {pose: {x: 2.5, y: 1.5}}}]
  - {never: {goal: GoTo}, after: low, before: {succeeded: Undock}}
  - {goal: Dock, count: 1}
  - {goal: GoTo, count: 4}
  - result: SUCCESS
