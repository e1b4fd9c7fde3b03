<package format="3">
  <name>latency_peers</name>
  <version>0.0.0</version>
  <description>The floor and the probe of the latency test, on bare rcl.</description>
  <maintainer email="maintainers@espalier.invalid">The Espalier maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>action_msgs</depend>
  <depend>rcl</depend>
  <depend>std_msgs</depend>
  <depend>unseen_msgs</depend>
  <export><build_type>ament_cmake</build_type></export>
</package>
