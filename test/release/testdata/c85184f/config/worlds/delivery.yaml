# A corridor with a shut door at x = 4. The door refuses the first request, so the
# second recovery is needed. It closes once more as the robot drives at it.
version: 1

walls:
  - {from: [-1, -1], to: [7, -1]}
  - {from: [-1, 1], to: [7, 1]}
  - {from: [-1, -1], to: [-1, 1]}
  - {from: [7, -1], to: [7, 1]}
  - {from: [4, -1], to: [4, -0.6]}
  - {from: [4, 0.6], to: [4, 1]}

door: {from: [4, -0.6], to: [4, 0.6], closed: true, opens_after: 1s, refuses_requests: 1}

events:
  - {name: door_closes, when: {x_above: 2.8}, do: close_door}
