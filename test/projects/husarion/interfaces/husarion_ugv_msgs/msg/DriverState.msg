# Only what the mission reads. On a robot, the installed definition takes its place.
float32 temperature
