# Small and patient, for a busy test machine.
bt_navigator:
  ros__parameters:
    default_nav_to_pose_bt_xml: $(find-pkg-share nav2_bt_navigator)/behavior_trees/navigate_to_pose_w_replanning_and_recovery.xml
    default_nav_through_poses_bt_xml: $(find-pkg-share nav2_bt_navigator)/behavior_trees/navigate_through_poses_w_replanning_and_recovery.xml
    default_server_timeout: 2000
    wait_for_service_timeout: 20000
controller_server:
  ros__parameters:
    enable_stamped_cmd_vel: false
    controller_frequency: 10.0
    costmap_update_timeout: 5.0
    failure_tolerance: 2.0
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      transform_tolerance: 2.0
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      transform_tolerance: 2.0
      rolling_window: true
      width: 3
      height: 3
      plugins: [inflation_layer]
      inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer"}
global_costmap:
  global_costmap:
    ros__parameters:
      update_frequency: 2.0
      transform_tolerance: 2.0
      plugins: [static_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", map_topic: /map}
planner_server:
  ros__parameters:
    costmap_update_timeout: 5.0
behavior_server:
  ros__parameters:
    enable_stamped_cmd_vel: false
    transform_tolerance: 2.0
