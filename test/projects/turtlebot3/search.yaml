# The TurtleBot3 behavior demos: look for an object, in places that come from a queue.
version: 1
tree: ../../../../shared/trees/wild/turtlebot3-demos/tree_queue.xml
functions: locations.star

actions:
  GoToPose:
    action: /navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    also_cancel: [follow_path, spin, backup]
    goal: {pose: "{loc_poses[loc]}"}

services:
  # The C++ node runs OpenCV on the camera's image, which takes a ROS server.
  LookForObject: {service: look_for_object, type: std_srvs/srv/Trigger, success_when: success}
