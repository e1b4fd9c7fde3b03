# A corridor, and a base that obeys cmd_vel and a lock. A person steps in the way, and then the emergency stop is pressed.
version: 1
lock: {topic: base/lock, timeout: 500ms}

walls:
  - {from: [-1, -1], to: [4, -1]}
  - {from: [-1, 1], to: [4, 1]}
  - {from: [-1, -1], to: [-1, 1]}
  - {from: [4, -1], to: [4, 1]}

obstacles:
  - {name: person, at: [1.6, 0], radius: 0.2, absent: true}

events:
  - {name: steps_in, when: {x_above: 0.5}, do: add_obstacle, obstacle: person}
  - {after: steps_in, delay: 1500ms, do: remove_obstacle, obstacle: person}
  - {name: pressed, when: {x_above: 1.6}, do: press_stop}
  - {after: pressed, delay: 1s, do: release_stop}
