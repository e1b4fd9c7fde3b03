# A room with a gap in a wall at x = 4.5. A cart appears on the way, and the planner goes
# round it. A box that the planner cannot see fills the gap until the robot has backed up.
version: 1
serve_navigate_to_pose: false

walls:
  - {from: [-1, -2], to: [7, -2]}
  - {from: [-1, 2], to: [7, 2]}
  - {from: [-1, -2], to: [-1, 2]}
  - {from: [7, -2], to: [7, 2]}
  - {from: [4.5, -2], to: [4.5, -0.6]}
  - {from: [4.5, 0.6], to: [4.5, 2]}

obstacles:
  - {name: cart, at: [2.5, 0], radius: 0.3, absent: true}
  - {name: box, at: [4.5, 0], radius: 0.45, unmapped: true}

events:
  - {name: cart_appears, when: {x_above: 0.3}, do: add_obstacle, obstacle: cart}
  - {name: box_taken, after: backup.succeeded, do: remove_obstacle, obstacle: box}
