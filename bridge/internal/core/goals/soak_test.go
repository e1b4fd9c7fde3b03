//go:build soak

package goals_test

import "testing"

func TestSoakEveryOrderOfEvents(t *testing.T) {
	explore(t, rclpy, true, budget{goals: 2, quirks: 1})
	explore(t, rclcpp, false, budget{goals: 2, quirks: 1})
	explore(t, rclcpp, false, budget{goals: 2, outages: 1})
	explore(t, rclcpp, false, budget{goals: 2, replacing: true})
	explore(t, rclcpp, false, budget{goals: 2, leaps: 2})
}

func TestSoakAMillionRandomSchedules(t *testing.T) {
	runSchedules(t, 1_000_000/schedulesPerTree, schedulesPerTree)
}
