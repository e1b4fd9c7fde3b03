# The head turns after the picture is taken, so only TF at the picture's stamp puts the cup where it is.
version: 1
mission: ../../config/missions/pick.yaml

events:
  - {topic: /diagnostics, every: 1s, message: {status: [{name: arm, level: 0}]}}
  - {topic: joint_states, every: 20ms, message: {name: [elbow_joint, wrist_joint], effort: [40, 2]}}
  - topic: /tf_static
    message: {transforms: [{header: {frame_id: base_link}, child_frame_id: arm_base, transform: {translation: {x: 0.1}}}]}
  - topic: /tf
    every: 50ms
    message:
      transforms:
        - header: {frame_id: base_link, stamp: now}
          child_frame_id: camera
          transform: {translation: {z: 0.5}, rotation: {yaw: 1.5707963}}
  - at: 1s
    topic: /tf
    every: 50ms
    message:
      transforms: [{header: {frame_id: base_link, stamp: now}, child_frame_id: camera, transform: {translation: {z: 0.5}}}]
  - at: 1100ms
    age: 300ms
    topic: detections
    message:
      header: {frame_id: camera, stamp: now}
      detections:
        - {results: [{hypothesis: {class_id: cup, score: 0.9}}], bbox: {center: {position: {x: 0.7, z: -0.4}}}}
        - {results: [{hypothesis: {class_id: box, score: 0.9}}], bbox: {center: {position: {x: 0.1, z: -0.4}}}}
        - {results: [{hypothesis: {class_id: cup, score: 0.3}}], bbox: {center: {position: {x: 0.2, z: -0.4}}}}
        - {results: [{hypothesis: {class_id: cup, score: 0.9}}], bbox: {center: {position: {x: 0.4, y: -0.3, z: -0.4}}}}

actions:
  CloseGripper: {result: {stalled: true}}

expect:
  - goal: Approach
    with:
      target:
        header: {frame_id: arm_base}
        pose: {position: {x: 0.2, y: 0.4, z: 0.2}, orientation: {x: 0.707107, y: 0.707107}}
  - {goal: Descend, with: {target: {pose: {position: {x: 0.2, y: 0.4, z: 0.1}}}}}
  - result: SUCCESS
