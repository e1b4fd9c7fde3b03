# The bag is the simulated robot driving into the door: espalier demo door-hazard --record.
# The guarded tree must stop in that same world, which the hazard tree does not.
version: 1
mission: ../../config/missions/door.yaml
bag: bags/door-hazard

expect:
  - {cancel: WalkThrough, within: 100ms, of: {message: door/open, with: {data: false}}}
  - never: {failed: WalkThrough}
