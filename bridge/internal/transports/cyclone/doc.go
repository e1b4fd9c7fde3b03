// Package cyclone is the transport on Eclipse Cyclone DDS. On the wire it is
// an ordinary ROS 2 node on rmw_cyclonedds_cpp, and it needs no ROS install.
package cyclone
