"""A plain rclpy client of navigate_to_pose: it pre-empts one goal, cancels the next and completes a third."""

from collections.abc import Callable
from typing import Any

from bond.msg import Status
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import BehaviorTreeLog
from nav_msgs.msg import Odometry
import rclpy
from rclpy.action import ActionClient

ENDINGS = {4: 'succeeded', 5: 'canceled', 6: 'aborted'}

rclpy.init()
node = rclpy.create_node('client')
client = ActionClient(node, NavigateToPose, 'navigate_to_pose')
odometry: list[Any] = []
logs: list[Any] = []
bonds: list[Any] = []
node.create_subscription(Odometry, 'odom', odometry.append, 1)
node.create_subscription(BehaviorTreeLog, 'behavior_tree_log', logs.append, 10)
node.create_subscription(Status, 'bond', bonds.append, 1)


def until(holds: Callable[[], object]) -> None:
    """Spin until something holds."""
    while not holds():
        rclpy.spin_once(node, timeout_sec=0.1)


def finished(future: Any) -> Any:
    """Wait for a future."""
    until(future.done)
    return future.result()


def drive(x: float, y: float) -> Any:
    """Send a goal, and wait for feedback from a moving robot."""
    goal = NavigateToPose.Goal()
    goal.pose.header.frame_id = 'map'
    goal.pose.pose.position.x, goal.pose.pose.position.y = x, y
    feedback: list[Any] = []
    handle = finished(client.send_goal_async(goal, lambda message: feedback.append(message.feedback)))
    until(lambda: any(f.distance_remaining > 0 and f.estimated_time_remaining.nanosec > 0 for f in feedback))
    return handle


def ending(handle: Any) -> str:
    """Wait for a goal's result."""
    return ENDINGS[finished(handle.get_result_async()).status]


client.wait_for_server()
until(lambda: odometry and bonds)
first = drive(3.5, 1.2)
second = drive(3.5, -1.2)
print('first:', ending(first))
finished(second.cancel_goal_async())
print('second:', ending(second))
odometry.clear()
until(lambda: len(odometry) > 2)
print('speed:', abs(odometry[-1].twist.twist.linear.x))
print('third:', ending(drive(-0.5, -1.0)))
print('logged:', any(event.node_name == 'FollowPath' for log in logs for event in log.event_log))
print('bonded:', bonds[-1].id == 'bt_navigator' and bonds[-1].active)
