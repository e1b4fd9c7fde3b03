# With the primary silent and no backup server either, the mission fails and says why.
version: 1
mission: ../../config/missions/backup.yaml

events:
  - {server: UseBackupService, is: down}

expect:
  - {failed: UseBackupService, reason: no_server}
  - never: {goal: UseBackupService}
  - result: FAILURE
