# A corridor with a door at x = 4. The approach point is x = 2.5 and the exit x = 6.
# The door closes just after the robot leaves the approach point, with room to brake.
# A robot that does not brake reaches it before it reopens.
version: 1

robot:
  start: {x: 0, y: 0, yaw: 0}
  radius: 0.2      # m
  max_speed: 1.0   # m/s
  braking: 2.5     # m/s^2: it stops within 0.2 m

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
