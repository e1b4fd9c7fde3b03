# The parameters of `espalier run`, at their defaults. Copy this file, and pass it with
# params_file:=FILE to ros2 launch, or with --ros-args --params-file FILE.
/**/espalier:
  ros__parameters:
    mission: ""            # the mission file; relative to the working folder
    tree: ""               # the ID of a tree to run in place of the mission's main one
    state: ""              # a folder in which the mission outlasts a restart
    resume: paused         # what a start does with an unfinished mission: paused, auto or never
    use_sim_time: false    # take the tree's time from /clock
    realtime: false        # ask for real-time priority
    record: ""             # a folder to which each run is added
    record_limit: 256      # the most MiB that all its runs take
    metrics: ""            # [HOST:]PORT for Prometheus, as in 9464
    groot2: ""             # [HOST:]PORT for Groot2, as in 1667

    # Entries that replace the mission's when a tree starts.
    # blackboard:
    #   exit_x: 5.0
    #   goal: {x: 2.0}     # one field of a record
