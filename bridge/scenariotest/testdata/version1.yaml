version: 1
name: The first format
mission: mission.yaml
main_tree: Main
blackboard: {x: 1}
duration: 1m
events:
  - {topic: open, message: {data: true}, every: 100ms}
  - {at: 50ms, reply: Unlock, response: {success: true}}
  - {at: {failed: Go, reason: rejected}, blackboard: {x: 2}}
  - {name: doubt, at: {accepted: Go, nth: 3}, delay: 1s, condition: IsOpen, is: unknown}
  - {at: doubt, delay: 1s, condition: IsOpen, is: released}
  - {at: {goal: Go, nth: 5}, delay: 2s, goal: Go, is: succeeded, result: {error_code: 0}}
  - {at: {call: Unlock}, server: Go, is: up}
actions:
  Go:
    - {reject_after: 10ms}
    - {abort_after: 1s, result: {error_code: 1}}
    - {preempt_after: 1s}
    - {succeed_after: never, cancel: accept, refuse_first: 1, stop_after: 50ms}
    - {accept_after: 1s, succeed_after: never, feedback: [{after: 10ms, message: {distance_remaining: 0.5}}]}
services:
  "*": {reply_after: never}
expect:
  - {goal: Go, count: 5}
  - {goal: go, with: {pose: {x: 2}}, at_least: 3, at_most: 4}
  - {cancel: Go, within: 0s, of: {condition: IsOpen, is: unknown}}
  - {never: {unconfirmed: Go}, after: {message: open}, before: 1m}
  - order: [{event: doubt}, {node: Go, is: HALTED}, {stopped: Go}, {succeeded: Go}, {publish: Say}]
  - blackboard: {left: 0.5}
  - result: SUCCESS
