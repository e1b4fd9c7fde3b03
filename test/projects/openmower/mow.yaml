# OpenMowerNext's coverage tree. RateController and FollowPath are Nav2's, and need no binding.
version: 1
tree: ../../../../shared/trees/wild/openmower-next/behavior_tree.xml
interfaces: [interfaces] # remove this on a robot
blackboard: {polygon_frame_id: map}
inputs: [field_polygon]

actions:
  ComputeCoveragePath:
    action: compute_coverage_path
    type: opennav_coverage_msgs/action/ComputeCoveragePath
    goal: {polygons: "{polygons}", frame_id: "{polygons_frame_id}"}
    result: {nav_path: "{nav_path}", error_code: "{error_code_id}"}
