# The wrist meets something on the way down, and the joints now come in another order.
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
  - name: touches
    at: {accepted: Descend}
    delay: 300ms
    topic: joint_states
    every: 20ms
    message: {name: [wrist_joint, elbow_joint], effort: [-22, 3]}

expect:
  - {cancel: Descend, within: 1ms, of: touches}
  - never: {goal: CloseGripper}
  - result: FAILURE
