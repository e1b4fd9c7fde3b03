//go:build soak

package goals_test

import "testing"

func TestSoakEveryOrderOfEvents(t *testing.T) {
	explore(t, "rclpy's quirks", fresh(setting{library: rclpy, guarded: true}, budget{goals: 2, quirks: 1}))
	explore(t, "rclcpp's quirks", fresh(setting{}, budget{goals: 2, quirks: 1}))
	explore(t, "outages", fresh(setting{}, budget{goals: 2, outages: 1}))
	explore(t, "replacing", fresh(setting{}, budget{goals: 2, replacing: true}))
	explore(t, "timeouts", fresh(setting{}, budget{goals: 2, leaps: 2}))
	explore(t, "parking", afterAGoal(setting{library: nav2, feedback: always},
		budget{goals: 2, quirks: 1, leaps: 1, leap: cancelTimeout}))
	explore(t, "a slow goal with no feedback", afterAGoal(setting{feedback: never},
		budget{goals: 2, leaps: 1, leap: cancelTimeout}))
	explore(t, "passing on", fresh(setting{}, budget{goals: 1, children: 1, leaps: 1, drivenOutages: 1},
		binding{relays: true}))
	explore(t, "a stream and a goal", fresh(setting{locked: true}, budget{goals: 2, leaps: 3, leap: stopGap},
		binding{stream: true}))
}

func TestSoakAMillionRandomSchedules(t *testing.T) {
	runSchedules(t, 1_000_000/schedulesPerTree, schedulesPerTree)
}

func TestSoakAMillionSchedulesWithStreamsAndLocks(t *testing.T) { runMixedSchedules(t, 1_000_000) }
