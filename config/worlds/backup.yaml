# The primary service's heartbeat, primary/online, goes silent twice. Each time it returns
# while the 3 s use_backup_service goal is still running.
version: 1

events:
  - {name: first_outage, after: primary_watched, delay: 1s, do: silence_primary}
  - {name: first_return, after: use_backup_service.started, delay: 1500ms, do: resume_primary}
  - {name: second_outage, after: use_backup_service.succeeded, delay: 1s, do: silence_primary}
  - {name: second_return, after: second_outage, delay: 2s, do: resume_primary}
