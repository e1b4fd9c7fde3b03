version: 1
mission: docking.yaml
events:
  - {topic: joy, message: {header: {stamp: now}, axes: [0.5], buttons: [0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0]}}
expect:
  - {goal: dock_robot, with: {dock_id: main, max_staging_time: 100, navigate_to_staging_pose: false}, count: 1}
  - never: {goal: undock_robot}
