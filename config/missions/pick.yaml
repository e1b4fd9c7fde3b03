# Pick up the nearest object of a class. The arm stops if its wrist meets resistance, or its driver reports an error.
version: 1
tree: ../trees/pick.xml
functions: ../functions/pick.star
interfaces: [../interfaces]
blackboard: {label: cup, arm_frame: arm_base}
inputs: [label]

conditions:
  IsArmHealthy:
    topic: /diagnostics
    type: diagnostic_msgs/msg/DiagnosticArray
    select: any(status.name == 'arm')                  # other nodes' reports do not count
    when: worst_level(status, 'arm') < 2               # 2 is ERROR, and 3 is STALE
    max_age: 3s
    give_up_after: 10s
  IsJointFree:
    topic: joint_states
    type: sensor_msgs/msg/JointState
    select: any(name == joint)                         # the gripper's driver may list its joints apart
    when: abs(of_joint(name, effort, joint)) < limit
    max_age: 200ms
    give_up_after: 10s
  Look:
    topic: detections
    type: vision_msgs/msg/Detection3DArray
    when: "true"
    fresh: true                                        # waits for the next sample
    store: "{seen}"

actions:
  MoveArm:
    action: arm/move_to_pose
    type: arm_msgs/action/MoveToPose
    resource: arm
    goal: {target: "{target}"}
    success_when: success
  OpenGripper:
    action: gripper_controller/gripper_cmd
    type: control_msgs/action/GripperCommand
    resource: arm
    goal: {command: {position: 0.08}}
  CloseGripper:
    action: gripper_controller/gripper_cmd
    type: control_msgs/action/GripperCommand
    resource: arm
    goal: {command: {position: 0, max_effort: 20}}
    success_when: stalled                              # something is between its fingers

invariants:
  - {while: MoveArm, holds: "IsArmHealthy && IsJointFree"}
  - {leaf: Lift, only_after: CloseGripper}
