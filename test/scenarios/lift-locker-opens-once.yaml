# The stop is pressed while the locker opens, and its reply is lost. It is not asked again for that job.
version: 1
mission: ../../config/missions/lift.yaml
duration: 20s

services:
  OpenLocker: [{reply_after: never}, {reply_after: 1s}]

events:
  - {topic: emergency_stop, message: {data: false}}
  - {topic: jobs, message: {data: pharmacy}}
  - {name: pressed, at: {call: OpenLocker}, delay: 100ms, topic: emergency_stop, message: {data: true}}
  - {at: pressed, delay: 1s, topic: emergency_stop, message: {data: false}}
  - {name: next_job, at: 15s, topic: jobs, message: {data: pharmacy}}

expect:
  - {call: OpenLocker, count: 1, before: next_job}
  - {publish: ReportFailed, count: 1}
  - {publish: ReportDone, count: 1, after: next_job}
  - result: RUNNING
