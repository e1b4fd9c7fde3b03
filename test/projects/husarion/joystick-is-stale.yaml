version: 1
mission: docking.yaml
events:
  - {topic: joy, age: 3s, message: {header: {stamp: now}, buttons: [0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0]}}
expect:
  - never: {goal: dock_robot}
  - result: SUCCESS
