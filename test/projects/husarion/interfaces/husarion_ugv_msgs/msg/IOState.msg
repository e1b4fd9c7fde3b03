# Only what the mission reads. On a robot, the installed definition takes its place.
bool aux_power
bool fan
