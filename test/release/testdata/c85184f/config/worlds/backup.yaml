# The primary service's heartbeat, primary/online, goes silent twice. Each time it returns
# while the mission is still using use_backup_service.
version: 1

events:
  - {name: primary_fails, after: primary_watched, delay: 1s, do: silence_primary}
  - {name: primary_returns, after: use_backup_service.started, delay: 1s, do: resume_primary}
  - {name: primary_fails_again, after: use_backup_service.succeeded, delay: 1s, do: silence_primary}
  - {after: primary_fails_again, delay: 2s, do: resume_primary}
