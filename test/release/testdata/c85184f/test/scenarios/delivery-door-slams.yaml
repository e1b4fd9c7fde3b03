# The door closes in front of the robot, and later behind it. Only the first needs another request.
version: 1
mission: ../../config/missions/delivery.yaml

events:
  - {topic: emergency_stop, message: {data: false}}
  - {topic: door/open, message: {data: true}, every: 100ms}
  - {topic: /tf, message: {transforms: [{header: {frame_id: map}, child_frame_id: base_link, transform: {translation: {x: 2.5}}}]}, every: 200ms}
  - {name: slams, at: {goal: PassDoor}, delay: 300ms, topic: door/open, message: {data: false}, every: 100ms}
  - {at: {call: RequestDoor}, delay: 2s, topic: door/open, message: {data: true}, every: 100ms}
  - {name: through, at: {goal: PassDoor, nth: 2}, delay: 300ms, topic: /tf, message: {transforms: [{header: {frame_id: map}, child_frame_id: base_link, transform: {translation: {x: 4.6}}}]}, every: 200ms}
  - {name: closes_behind, at: through, delay: 300ms, topic: door/open, message: {data: false}, every: 100ms}
  - {name: pressed, at: {goal: DriveToDesk}, delay: 300ms, topic: emergency_stop, message: {data: true}}
  - {at: pressed, delay: 1s, topic: emergency_stop, message: {data: false}}

expect:
  - {cancel: PassDoor, within: 1ms, of: slams}
  - {cancel: DriveToDesk, within: 1ms, of: pressed}
  - {call: RequestDoor, count: 1}
  - {goal: DriveToDoor, count: 1}
  - {publish: Notify, count: 1}
  - result: SUCCESS
