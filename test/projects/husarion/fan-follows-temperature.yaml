# The fan starts with the robot, stops a minute later, and starts again for a hot driver after another minute.
version: 1
mission: safety.yaml
duration: 130s
events:
  - {topic: hardware/e_stop, message: {data: false}}
  - {topic: hardware/io_state, message: {aux_power: true, fan: false}}
  - {topic: system_status, message: {cpu_temp: 40}}
  - {topic: hardware/robot_driver_state, message: {driver_states: [state: {temperature: 30}, state: {temperature: 31}]}}
  - {topic: battery/battery_status, message: {power_supply_health: POWER_SUPPLY_HEALTH_GOOD, temperature: 30}}
  - {at: {call: EnableFan}, topic: hardware/io_state, message: {aux_power: true, fan: true}}
  - {at: {call: DisableFan}, topic: hardware/io_state, message: {aux_power: true, fan: false}}
  - {at: 70s, topic: hardware/robot_driver_state, message: {driver_states: [state: {temperature: 30}, state: {temperature: 55}]}}
expect:
  - {call: EnableFan, with: {data: true}, before: 1s}
  - {call: hardware/fan_enable, count: 1, before: 59s}
  - {call: DisableFan, with: {data: false}, within: 200ms, of: 60s}
  - {call: EnableFan, count: 1, before: 119s}
  - {call: EnableFan, within: 1s, of: 120s}
  - never: {call: TriggerEStop}
