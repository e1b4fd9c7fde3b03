"""A plain rclpy action server that prints what happens to its goals."""

import time
from typing import Any

import rclpy
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from unseen_msgs.action import Polish


def polish(goal: Any) -> Any:
    """Succeed at once after one pass, and otherwise work until cancelled."""
    print('goal', goal.request.surface, goal.request.passes)
    strokes = 0
    while goal.request.passes > 1 and not goal.is_cancel_requested:
        strokes += 1
        goal.publish_feedback(Polish.Feedback(strokes=strokes))
        time.sleep(0.05)
    if goal.is_cancel_requested:
        print('canceled')
        goal.canceled()
    else:
        print('succeeded')
        goal.succeed()
    return Polish.Result(shine=0.5)


rclpy.init()
node = rclpy.create_node('polisher')
server = ActionServer(node, Polish, 'polish', polish, callback_group=ReentrantCallbackGroup(),
                      cancel_callback=lambda _: CancelResponse.ACCEPT)
print('ready')
rclpy.spin(node, MultiThreadedExecutor(num_threads=4))
