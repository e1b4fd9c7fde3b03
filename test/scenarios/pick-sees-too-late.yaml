# The pictures come 2 s late, so the cup may have moved, and the arm does not.
version: 1
mission: ../../config/missions/pick.yaml

events:
  - {topic: /diagnostics, every: 1s, message: {status: [{name: arm, level: 0}]}}
  - {topic: joint_states, every: 20ms, message: {name: [elbow_joint, wrist_joint], effort: [40, 2]}}
  - topic: /tf_static
    message: {transforms: [{header: {frame_id: arm_base}, child_frame_id: camera}]}
  - topic: detections
    every: 200ms
    age: 2s
    message:
      header: {frame_id: camera, stamp: now}
      detections: [{results: [{hypothesis: {class_id: cup, score: 0.9}}], bbox: {center: {x: 0.5, y: 0}}}]

expect:
  - {node: TransformPose, is: FAILURE}
  - never: {goal: MoveArm}
  - result: FAILURE
