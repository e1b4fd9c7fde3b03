rosbag2_bagfile_information:
    compression_format: ""
    compression_mode: ""
    custom_data:
        espalier_recording: "1"
    duration:
        nanoseconds: 10503307471
    files:
        - duration:
            nanoseconds: 10503307471
          message_count: 1378
          path: door_0.mcap
          starting_time:
            nanoseconds_since_epoch: 1798527633819754104
    message_count: 1378
    relative_file_paths:
        - door_0.mcap
    ros_distro: ""
    starting_time:
        nanoseconds_since_epoch: 1798527633819754104
    storage_identifier: mcap
    topics_with_message_count:
        - message_count: 1
          topic_metadata:
            name: /espalier/recording/setup
            offered_qos_profiles: |-
                - history: 1
                  depth: 10
                  reliability: 1
                  durability: 2
                  deadline:
                    sec: 9223372036
                    nsec: 854775807
                  lifespan:
                    sec: 9223372036
                    nsec: 854775807
                  liveliness: 1
                  liveliness_lease_duration:
                    sec: 9223372036
                    nsec: 854775807
                  avoid_ros_namespace_conventions: false
            serialization_format: cdr
            type: std_msgs/msg/String
            type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
        - message_count: 1
          topic_metadata:
            name: /espalier/recording/snapshot
            offered_qos_profiles: |-
                - history: 1
                  depth: 10
                  reliability: 1
                  durability: 2
                  deadline:
                    sec: 9223372036
                    nsec: 854775807
                  lifespan:
                    sec: 9223372036
                    nsec: 854775807
                  liveliness: 1
                  liveliness_lease_duration:
                    sec: 9223372036
                    nsec: 854775807
                  avoid_ros_namespace_conventions: false
            serialization_format: cdr
            type: std_msgs/msg/String
            type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
        - message_count: 22
          topic_metadata:
            name: /espalier/timeline
            offered_qos_profiles: |-
                - history: 1
                  depth: 10
                  reliability: 1
                  durability: 2
                  deadline:
                    sec: 9223372036
                    nsec: 854775807
                  lifespan:
                    sec: 9223372036
                    nsec: 854775807
                  liveliness: 1
                  liveliness_lease_duration:
                    sec: 9223372036
                    nsec: 854775807
                  avoid_ros_namespace_conventions: false
            serialization_format: cdr
            type: std_msgs/msg/String
            type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
        - message_count: 320
          topic_metadata:
            name: /espalier/recording/input
            offered_qos_profiles: |-
                - history: 1
                  depth: 10
                  reliability: 1
                  durability: 2
                  deadline:
                    sec: 9223372036
                    nsec: 854775807
                  lifespan:
                    sec: 9223372036
                    nsec: 854775807
                  liveliness: 1
                  liveliness_lease_duration:
                    sec: 9223372036
                    nsec: 854775807
                  avoid_ros_namespace_conventions: false
            serialization_format: cdr
            type: espalier/msg/RecordedInput
            type_description_hash: RIHS01_bb1a892282e04a9ec6deb16053a50706d6c7bf74165c27dfc3e72becd270bce0
        - message_count: 824
          topic_metadata:
            name: /espalier/recording/step
            offered_qos_profiles: |-
                - history: 1
                  depth: 10
                  reliability: 1
                  durability: 2
                  deadline:
                    sec: 9223372036
                    nsec: 854775807
                  lifespan:
                    sec: 9223372036
                    nsec: 854775807
                  liveliness: 1
                  liveliness_lease_duration:
                    sec: 9223372036
                    nsec: 854775807
                  avoid_ros_namespace_conventions: false
            serialization_format: cdr
            type: espalier/msg/RecordedStep
            type_description_hash: RIHS01_685cecb2850d7c1c4ea57e7fc6aab597b3ac8fac31c94094501557901b7af3a2
        - message_count: 210
          topic_metadata:
            name: /door/open
            offered_qos_profiles: |-
                - history: 1
                  depth: 10
                  reliability: 1
                  durability: 2
                  deadline:
                    sec: 9223372036
                    nsec: 854775807
                  lifespan:
                    sec: 9223372036
                    nsec: 854775807
                  liveliness: 1
                  liveliness_lease_duration:
                    sec: 9223372036
                    nsec: 854775807
                  avoid_ros_namespace_conventions: false
            serialization_format: cdr
            type: std_msgs/msg/Bool
            type_description_hash: RIHS01_feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9
    version: 8
