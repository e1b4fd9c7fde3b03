<launch>
  <arg name="namespace" default=""/>
  <arg name="use_sim_time" default="false"/>

  <node pkg="espalier" exec="espalier" namespace="$(var namespace)" args="run" output="screen">
    <param name="mission" value="$(dirname)/mission.yaml"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
