<package format="3">
  <name>unseen_msgs</name>
  <version>0.0.0</version>
  <description>Types that Espalier has never seen.</description>
  <maintainer email="maintainers@espalier.invalid">The Espalier maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>action_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
