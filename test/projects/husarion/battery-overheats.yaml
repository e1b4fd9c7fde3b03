# A critical temperature stops the robot and its outputs, even with one topic gone. A fatal one shuts it down.
version: 1
mission: safety.yaml
duration: 10s
events:
  - {topic: hardware/e_stop, message: {data: false}}
  - {topic: hardware/io_state, message: {aux_power: true, fan: true}}
  - {topic: system_status, message: {cpu_temp: 40}}
  - {topic: hardware/robot_driver_state, message: {driver_states: [state: {temperature: 30}, state: {temperature: 31}]}}
  - {topic: battery/battery_status, message: {power_supply_health: POWER_SUPPLY_HEALTH_GOOD, temperature: 30}}
  - {at: 2s, topic: system_status, is: gone}
  - {name: critical, at: 3s, topic: battery/battery_status, message: {power_supply_health: POWER_SUPPLY_HEALTH_OVERHEAT, temperature: 58}}
  - {at: {call: TriggerEStop}, topic: hardware/e_stop, message: {data: true}}
  - {at: {call: DisableAUX}, topic: hardware/io_state, message: {aux_power: false, fan: true}}
  - {name: fatal, at: 6s, topic: battery/battery_status, message: {power_supply_health: POWER_SUPPLY_HEALTH_OVERHEAT, temperature: 63}}
expect:
  - {call: hardware/e_stop_trigger, within: 200ms, of: critical}
  - {call: hardware/e_stop_trigger, count: 1}
  - {call: hardware/aux_power_enable, with: {data: false}, count: 1}
  - {never: {publish: SignalShutdown}, before: fatal}
  - {publish: SignalShutdown, with: {data: Fatal battery temperature}, within: 200ms, of: fatal}
