# The primary service returns twice while the backup is in use. Fallback does
# not notice; ReactiveFallback cancels the backup at once.
version: 1
mission: ../../config/missions/backup.yaml

events:
  - {topic: primary/online, message: {data: true}, every: 100ms}
  - {at: 1s, topic: primary/online, is: silent}
  - {name: first_return, at: 3s, topic: primary/online, message: {data: true}, every: 100ms}
  - {name: second_outage, at: 6s, topic: primary/online, is: silent}
  - {name: second_return, at: 8s, topic: primary/online, message: {data: true}, every: 100ms}

actions:
  UseBackupService: {succeed_after: 3s}

expect:
  - {never: {cancel: UseBackupService}, before: second_outage}
  - {succeeded: UseBackupService, count: 1, after: first_return}
  - {cancel: UseBackupService, within: 100ms, of: second_return}
  - result: SUCCESS
