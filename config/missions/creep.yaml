# Creep forward on cmd_vel, with no action server, and stop for whatever is in the way.
version: 1
tree: ../trees/creep.xml

conditions:
  IsStopReleased:
    topic: emergency_stop
    type: std_msgs/msg/Bool
    qos: latched                     # for a stop that repeats its state, use max_age in place of this
    when: "!data"
    sources: all                     # no publisher can release another's stop
    hold_for: 300ms
  IsWayClear:
    topic: scan
    type: sensor_msgs/msg/LaserScan
    when: min(ranges[75:106]) > 0.8  # 30 degrees to each side, for 180 beams of which beam 90 points ahead
    max_age: 500ms
    hold_for: 500ms
  HasArrived:
    pose: {of: base_link, in: map}
    when: x > 2.5
    max_age: 1s
    give_up_after: 30s

streams:
  Creep:
    topic: cmd_vel
    type: geometry_msgs/msg/Twist    # from Kilted on, Nav2's bases take TwistStamped
    rate: 20
    message: {linear: {x: "{speed}"}} # its stop is all zeros
    resource: base

locks:
  base: {topic: base/lock} # for twist_mux: false only while a leaf holds the base

invariants:
  - {while: Creep, holds: IsStopReleased}
  - {while: Creep, holds: IsWayClear}
