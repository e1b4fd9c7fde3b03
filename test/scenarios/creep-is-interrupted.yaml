# The stream stops when the emergency stop is pressed, and for good on arrival.
version: 1
mission: ../../config/missions/creep.yaml

events:
  - {condition: IsWayClear, is: true}
  - {condition: HasArrived, is: false}
  - {topic: emergency_stop, message: {data: false}}
  - {name: pressed, at: {publish: Creep}, delay: 1s, topic: emergency_stop, message: {data: true}}
  - {name: released, at: pressed, delay: 1s, topic: emergency_stop, message: {data: false}}
  - {name: arrives, at: released, delay: 2s, condition: HasArrived, is: true}

expect:
  - {publish: Creep, with: {linear: {x: 0}}, within: 1ms, of: pressed}
  - {lock: base, is: shut, within: 100ms, of: pressed}
  - {never: {publish: Creep, with: {linear: {x: 0.5}}}, after: pressed, before: released}
  - {lock: base, is: open, count: 2}
  - {publish: Creep, with: {linear: {x: 0}}, after: arrives}
  - result: SUCCESS
