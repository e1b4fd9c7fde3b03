# Husarion's docking tree. Its own DockRobot and UndockRobot have other ports than Nav2's.
version: 1
tree: ../../../../shared/trees/wild/husarion-docking/docking.xml
functions: joy.star

conditions:
  CheckJoyMsg:
    topic: "{topic_name}"
    type: sensor_msgs/msg/Joy
    # The message's fields hide the ports axes and buttons, so each gets a second name.
    ports: {timeout: 0, axes: "", buttons: "", wanted_axes: "{axes}", wanted_buttons: "{buttons}"}
    when: >
      matches(axes, wanted_axes) && matches(buttons, wanted_buttons)
      && (timeout <= 0 || now() - header.stamp.sec - header.stamp.nanosec / 1e9 < timeout)
    on_unknown: failure

actions:
  DockRobot:
    action: "{action_name}"
    type: nav2_msgs/action/DockRobot
    resource: base
    goal:
      use_dock_id: "{use_dock_id}"
      dock_id: "{dock_id}"
      dock_type: "{dock_type}"
      max_staging_time: "{max_staging_time}"
      navigate_to_staging_pose: "{navigate_to_staging_pose}"
    success_when: success
  UndockRobot:
    action: "{action_name}"
    type: nav2_msgs/action/UndockRobot
    resource: base
    goal: {dock_type: "{dock_type}", max_undocking_time: "{max_undocking_time}"}
    success_when: success
