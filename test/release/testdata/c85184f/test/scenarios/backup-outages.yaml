# The bag is the simulated primary service going silent twice: espalier demo backup --record.
# Only its heartbeat is used here, against a backup that is slower than the recorded one.
version: 1
mission: ../../config/missions/backup.yaml
bag: {path: bags/backup, servers: mocked}

actions:
  UseBackupService: {succeed_after: 4s}

expect:
  - {goal: UseBackupService, with: {time: 3s}, count: 2}
  - {cancel: UseBackupService, within: 100ms, of: {condition: IsPrimaryServiceOnline, is: true}, after: {goal: UseBackupService, nth: 2}}
  - result: SUCCESS
