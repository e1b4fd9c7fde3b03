# The door never opens. Each recovery runs once, in order, even with the stop pressed in the middle of one.
version: 1
mission: ../../config/missions/delivery.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {topic: door/open, message: {data: false}, every: 100ms}
  - {topic: /tf, message: {transforms: [{header: {frame_id: map}, child_frame_id: base_link, transform: {translation: {x: 2.5}}}]}, every: 200ms}
  - {name: pressed, at: {goal: BackUp}, delay: 300ms, topic: emergency_stop, message: {data: true}}
  - {name: released, at: pressed, delay: 1s, topic: emergency_stop, message: {data: false}}

services:
  RequestDoor: [{response: {success: false}}, {response: {success: true}}]

expect:
  - order: [{call: RequestDoor}, {goal: BackUp}, {cancel: BackUp}, released, {succeeded: BackUp}, {call: RequestDoor}, {publish: SafeStop}]
  - {call: RequestDoor, count: 2}
  - {publish: SafeStop, count: 1}
  - never: {goal: PassDoor}
  - never: {publish: Notify}
  - result: FAILURE
