# Use a backup service while the primary one is silent.
version: 1
tree: ../trees/backup.xml

conditions:
  IsPrimaryServiceOnline:
    topic: primary/online
    type: std_msgs/msg/Bool
    when: data
    max_age: 500ms
    on_unknown: failure # silence is the answer

actions:
  UseBackupService:
    action: use_backup_service
    type: nav2_msgs/action/Wait
    goal: {time: 3s}

invariants:
  - {at_most_once: FirstBackup} # Fallback resumes the goal, and never sends it again
