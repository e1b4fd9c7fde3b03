# The corridor of door.yaml, with a server that takes a cancel and drives on. Only the lock keeps the robot off the door.
version: 1
ignore_cancels: [navigate_to_pose]
lock: {topic: base/lock, timeout: 250ms}

walls:
  - {from: [-1, -1], to: [7, -1]}
  - {from: [-1, 1], to: [7, 1]}
  - {from: [-1, -1], to: [-1, 1]}
  - {from: [7, -1], to: [7, 1]}
  - {from: [4, -1], to: [4, -0.6]}
  - {from: [4, 0.6], to: [4, 1]}

door: {from: [4, -0.6], to: [4, 0.6]}

events:
  - {name: door_closes, when: {x_above: 2.7}, do: close_door}
  - {name: door_reopens, after: door_closes, delay: 2s, do: open_door}
