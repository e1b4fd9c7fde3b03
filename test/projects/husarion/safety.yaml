# Husarion's safety tree. Its C++ node fills the blackboard from five topics, and ticks the tree ten times a second.
version: 1
tree: manager.xml
tick_rate: 10
interfaces: [interfaces] # remove this on a robot
blackboard:
  CPU_FAN_ON_TEMP: 75.0
  CPU_FAN_OFF_TEMP: 70.0
  DRIVER_FAN_ON_TEMP: 50.0
  DRIVER_FAN_OFF_TEMP: 45.0
  FAN_TURN_OFF_TIMEOUT: 60.0
  CRITICAL_BAT_TEMP: 55.0
  FATAL_BAT_TEMP: 62.0

conditions:
  ReadBattery:
    <<: &reader {when: "true", on_unknown: failure}
    topic: battery/battery_status
    type: sensor_msgs/msg/BatteryState
    store: {power_supply_health: "{battery_health}", temperature: "{bat_temp}"}
  ReadStop: {<<: *reader, topic: hardware/e_stop, type: std_msgs/msg/Bool, store: {data: "{e_stop_state}"}}
  ReadSystem: {<<: *reader, topic: system_status, type: husarion_ugv_msgs/msg/SystemStatus, store: {cpu_temp: "{cpu_temp}"}}
  ReadOutputs:
    <<: *reader
    topic: hardware/io_state
    type: husarion_ugv_msgs/msg/IOState
    store: {aux_power: "{aux_state}", fan: "{fan_state}"}
  ReadDrivers:
    <<: *reader
    topic: hardware/robot_driver_state
    type: husarion_ugv_msgs/msg/RobotDriverState
    when: len(driver_states) > 0
    store: {driver_states: "{drivers}"}

services:
  CallTriggerService: {service: "{service_name}", type: std_srvs/srv/Trigger, success_when: success}
  CallSetBoolService:
    {service: "{service_name}", type: std_srvs/srv/SetBool, request: {data: "{data}"}, success_when: success}

publishers:
  # Powering off takes a shell, so another node must do it.
  SignalShutdown: {topic: shutdown, type: std_msgs/msg/String, message: {data: "{reason}"}}

decorators:
  TickAfterTimeout: {when: since_success >= timeout, else: skipped}
