# Only what the mission reads. On a robot, the installed definition takes its place.
float32 axis1
float32 axis2
