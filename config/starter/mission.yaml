# yaml-language-server: $schema=schemas/mission.schema.json
version: 1
tree: tree.xml

conditions:
  IsDoorOpen:
    topic: door/open
    type: std_msgs/msg/Bool
    when: data
    max_age: 500ms # an older sample makes the condition unknown, which also stops the robot

actions:
  GoTo:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    resource: base
    also_cancel: [follow_path, spin, backup] # Nav2 can lose a cancel on its way to these
    goal: {pose: {x: "{x}", y: "{y}", yaw: 0}} # from the leaf's attributes

locks:
  base: {topic: base/lock} # for twist_mux: false only while a leaf holds the base

invariants:
  - {while: GoTo, holds: IsDoorOpen}
