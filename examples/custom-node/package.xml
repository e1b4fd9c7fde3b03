<?xml version="1.0"?>
<package format="3">
  <name>espalier_lanes</name>
  <version>0.1.0</version>
  <description>An example of Espalier with nodes of one's own.</description>
  <maintainer email="maintainers@espalier.invalid">The Espalier maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>espalier</depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
