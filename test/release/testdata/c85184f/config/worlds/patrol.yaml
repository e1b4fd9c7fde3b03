# A room with a dock. On the patrol's three legs, in turn, a person steps in the
# way, the emergency stop is pressed, and the battery runs low.
version: 1

battery: {charge: 0.9, drain_per_meter: 0.005, charge_per_second: 0.3}
dock: {x: 1.2, y: 2.7, yaw: 1.57}

walls:
  - {from: [-2, -2], to: [4.5, -2]}
  - {from: [4.5, -2], to: [4.5, 3.5]}
  - {from: [4.5, 3.5], to: [-2, 3.5]}
  - {from: [-2, 3.5], to: [-2, -2]}

obstacles:
  - {name: person, at: [1.9, 0], radius: 0.2, absent: true}

events:
  - {name: steps_in, when: {x_above: 0.5}, do: add_obstacle, obstacle: person}
  - {after: steps_in, delay: 1500ms, do: remove_obstacle, obstacle: person}
  - {name: pressed, when: {y_above: 0.5}, do: press_stop}
  - {name: released, after: pressed, delay: 1s, do: release_stop}
  - {after: released, when: {x_below: 1.8}, do: set_battery, charge: 0.24}
