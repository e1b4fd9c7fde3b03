# The parameters of `espalier run --navigator`, at their defaults. A robot's own nav2_params.yaml works too.
/**/bt_navigator:
  ros__parameters:
    # The trees for goals that name none. If empty: with a mission, its main tree for
    # navigate_to_pose; without one, the stock trees of an installed nav2_bt_navigator.
    default_nav_to_pose_bt_xml: ""
    default_nav_through_poses_bt_xml: ""
    bt_search_directories: []   # folders of subtrees, and of trees named by ID; on Lyrical, empty is the stock one
    navigators: [navigate_to_pose, navigate_through_poses]  # the actions to serve; on Humble, always both
    mission: ""                 # optional: binds your own leaves, such as guards

    # With a mission, its tick_rate and its nav2 section decide these seven.
    bt_loop_duration: 10        # ms between ticks
    global_frame: map
    robot_base_frame: base_link
    odom_topic: odom
    goal_updater_topic: goal_update
    goals_updater_topic: goals_update
    goal_reached_tol: 0.25

    goal_blackboard_id: goal
    goals_blackboard_id: goals
    path_blackboard_id: path    # read for the feedback's distance
    waypoint_statuses_blackboard_id: waypoint_statuses
    tracking_feedback_blackboard_id: tracking_feedback
    # The lowest of these that is not 0 becomes the result's error_code.
    error_code_names: [compute_path_error_code, follow_path_error_code]
    error_code_name_prefixes: []  # more, without their _error_code; from Kilted on, Nav2's list by default
    action_server_result_timeout: 900.0

    use_sim_time: false
    realtime: false
    record: ""                  # a folder to which each run is added
    record_limit: 256           # the most MiB that all its runs take
    metrics: ""                 # [HOST:]PORT for Prometheus, as in 9464
    groot2: ""                  # [HOST:]PORT for Groot2, as in 1667
    autostart: false            # leave it so under Nav2's lifecycle manager
    autostart_node: false       # Nav2's name for the same
    bond: true
