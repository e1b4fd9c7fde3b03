# The primary service's heartbeat, primary/online, goes silent a second after the mission
# subscribes to it. It returns two seconds after the mission turns to use_backup_service.
version: 1

events:
  - {name: primary_fails, after: primary_watched, delay: 1s, do: silence_primary}
  - {name: primary_returns, after: use_backup_service.started, delay: 2s, do: resume_primary}
