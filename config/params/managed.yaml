# The parameters of `espalier run --managed`, at their defaults.
/**/espalier:
  ros__parameters:
    # These are read by configure, and can change only while the node is unconfigured.
    mission: ""                 # the mission file; relative to the working folder
    tree: ""                    # the tree for a goal that names none; else the mission's main one
    state: ""                   # a folder in which a mission outlasts a restart
    resume: paused              # what activation does with an unfinished mission: paused, auto or never
    use_sim_time: false         # take the tree's time from /clock
    realtime: false             # ask for real-time priority
    run_on_activate: false      # run that tree on each activation, with no goal

    # These are read at start-up.
    autostart: false            # configure and activate; the launch argument of that name wins
    record: ""                  # a folder to which each run is added
    record_limit: 256           # the most MiB that all its runs take
    metrics: ""                 # [HOST:]PORT for Prometheus, as in 9464
    groot2: ""                  # [HOST:]PORT for Groot2, as in 1667
    bond: false                 # keep a bond for Nav2's lifecycle manager while active
    action_name: bt_execution   # the ExecuteTree action

    # These can change at any time.
    preempt: false              # a second goal stops the first, instead of being rejected
    # blackboard:
    #   exit_x: 5.0
