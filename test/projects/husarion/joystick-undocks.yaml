version: 1
mission: docking.yaml
events:
  - {topic: joy, message: {header: {stamp: now}, buttons: [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0]}}
expect:
  - {goal: undock_robot, with: {dock_type: panther_charging_dock}, count: 1}
  - never: {goal: dock_robot}
