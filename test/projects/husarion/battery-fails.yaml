# Too high a voltage stops the robot, and a dead battery shuts it down.
version: 1
mission: safety.yaml
duration: 5s
events:
  - {topic: hardware/e_stop, message: {data: false}}
  - {topic: hardware/io_state, message: {aux_power: true, fan: true}}
  - {topic: system_status, message: {cpu_temp: 40}}
  - {topic: hardware/robot_driver_state, message: {driver_states: [state: {temperature: 30}]}}
  - {at: 1s, topic: battery/battery_status, message: {power_supply_health: POWER_SUPPLY_HEALTH_OVERVOLTAGE}}
  - {at: {call: TriggerEStop}, topic: hardware/e_stop, message: {data: true}}
  - {name: dead, at: 3s, topic: battery/battery_status, message: {power_supply_health: POWER_SUPPLY_HEALTH_DEAD}}
expect:
  - {call: TriggerEStop, within: 200ms, of: 1s}
  - {call: TriggerEStop, count: 1}
  - {publish: SignalShutdown, with: {data: Battery dead}, within: 200ms, of: dead}
