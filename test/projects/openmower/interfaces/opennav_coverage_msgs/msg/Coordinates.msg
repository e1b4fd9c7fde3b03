# Only what the mission reads. On a robot, the installed definition takes its place.
Coordinate[] coordinates
