# Another node's error does not stop the arm. Its own driver's does.
version: 1
mission: ../../config/missions/pick.yaml

events:
  - {topic: /diagnostics, every: 1s, message: {status: [{name: arm, level: 0}]}}
  - {topic: joint_states, every: 20ms, message: {name: [elbow_joint, wrist_joint], effort: [40, 2]}}
  - topic: /tf_static
    message: {transforms: [{header: {frame_id: arm_base}, child_frame_id: camera}]}
  - topic: detections
    every: 200ms
    message:
      header: {frame_id: camera, stamp: now}
      detections: [{results: [{hypothesis: {class_id: cup, score: 0.9}}], bbox: {center: {x: 0.5, y: 0}}}]
  - {topic: /diagnostics, publisher: camera, every: 700ms, message: {status: [{name: camera, level: 2}]}}
  - {name: error, at: {accepted: Approach}, topic: /diagnostics, message: {status: [{name: arm, level: 2}]}}

expect:
  - {cancel: Approach, within: 1ms, of: error}
  - result: FAILURE
