# The TurtleBot3 behavior demos: visit each place of a queue.
version: 1
tree: ../../../../shared/trees/wild/turtlebot3-demos/nav_tree_queue.xml
functions: locations.star

actions:
  GoToPose:
    action: /navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    also_cancel: [follow_path, spin, backup]
    goal: {pose: "{loc_poses[loc]}"}
