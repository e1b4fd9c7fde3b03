# With nothing in its way, the robot approaches once and walks through once.
version: 1
mission: ../../config/missions/door.yaml
blackboard: {exit_x: 5.5}

events:
  - {condition: IsDoorOpen, is: true}

actions:
  WalkThrough:
    feedback:
      - {after: 500ms, message: {distance_remaining: 1.5}}
      - {after: 900ms, message: {distance_remaining: 0.1}}

expect:
  - order:
      - {goal: ApproachDoor, with: {pose: {x: 2.5}}}
      - {succeeded: ApproachDoor}
      - {goal: WalkThrough, with: {pose: {x: 5.5, frame_id: map}}}
  - never: {cancel: navigate_to_pose}
  - blackboard: {remaining: 0.1}
  - result: SUCCESS
