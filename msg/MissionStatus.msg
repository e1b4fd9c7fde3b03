# What an Espalier node is doing, and how its last mission ended.

uint8 IDLE=0       # no mission has started
uint8 RUNNING=1
uint8 PAUSED=2     # goals are cancelled; the tree's state and time are frozen
uint8 SUCCEEDED=3
uint8 FAILED=4     # the tree returned FAILURE
uint8 STOPPED=5    # ended from outside, before the tree had a result
uint8 FAULT=6      # the mission could not be loaded or could not go on

builtin_interfaces/Time stamp
# The ID of the tree.
string tree
uint8 state
string[] running_leaves
# Why the mission is in this state, where there is more to say.
string reason
