"""Publishes a map, gives a navigator goals, and prints how each ends."""

from collections.abc import Callable
import itertools
import sys
import time
from typing import Any

from lifecycle_msgs.srv import GetState
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import BehaviorTreeLog
from nav_msgs.msg import OccupancyGrid
import rclpy
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile

ENDINGS = {4: 'succeeded', 5: 'canceled', 6: 'aborted'}
ACTIVE = 3
SIZE = 120

rclpy.init(args=sys.argv)
node = rclpy.create_node('trials')
client = ActionClient(node, NavigateToPose, 'navigate_to_pose')
state = node.create_client(GetState, 'bt_navigator/get_state')
events: list[Any] = []
node.create_subscription(BehaviorTreeLog, 'behavior_tree_log', lambda log: events.extend(log.event_log), 1000)


def publish_map() -> None:
    """Publish 12 m by 12 m round the origin, with a wall across it at x = -3."""
    grid = OccupancyGrid(data=[100 if 28 <= cell % SIZE <= 30 else 0 for cell in range(SIZE * SIZE)])
    grid.header.frame_id = 'map'
    grid.info.resolution, grid.info.width, grid.info.height = 0.1, SIZE, SIZE
    grid.info.origin.position.x = grid.info.origin.position.y = -6.0
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_publisher(OccupancyGrid, '/map', latched).publish(grid)


def until(holds: Callable[[], object]) -> None:
    """Spin until something holds."""
    while not holds():
        rclpy.spin_once(node, timeout_sec=0.1)


def finished(future: Any) -> Any:
    """Wait for a future."""
    until(future.done)
    return future.result()


def send(x: float, moving: bool = False) -> Any:
    """Send a goal, and perhaps wait until the robot is on its way."""
    goal = NavigateToPose.Goal()
    goal.pose.header.frame_id = 'map'
    goal.pose.pose.position.x = x
    feedback: list[Any] = []
    events.clear()
    handle = finished(client.send_goal_async(goal, lambda message: feedback.append(message.feedback)))
    until(lambda: not moving or any(f.estimated_time_remaining.nanosec > 0 for f in feedback))
    return handle


def report(name: str, handle: Any) -> None:
    """Print a goal's status, its error code, and the recoveries that succeeded."""
    ended = finished(handle.get_result_async())
    # The log can lag behind the result, and has no mark at its end.
    heard = -1
    while heard < len(events):
        heard, deadline = len(events), time.monotonic() + 2
        until(lambda: time.monotonic() > deadline)
    recoveries = [
        event.node_name for event in events if event.current_status == 'SUCCESS'
        and event.node_name.startswith(('ClearLocal', 'ClearGlobal', 'Spin', 'Wait', 'BackUp'))]
    print(f'{name}:', ENDINGS[ended.status], ended.result.error_code, *recoveries)


def trials() -> None:
    """End goals in each way that they can end."""
    report('arrival', send(1.0))
    old = send(5.0, moving=True)
    new = send(2.5)
    report('pre-empted', old)
    report('pre-empting', new)
    cancelled = send(5.5, moving=True)
    finished(cancelled.cancel_goal_async())
    report('cancel', cancelled)
    report('off the map', send(50.0))
    report('blocked', send(-5.0))
    last = send(-2.0, moving=True)
    print('the controller may die')
    report('dead controller', last)


def shuttle() -> None:
    """Drive to and fro until interrupted."""
    for x in itertools.cycle((5.0, -2.0)):
        handle = send(x, moving=True)
        print('driving')
        print(ENDINGS[finished(handle.get_result_async()).status])


publish_map()
state.wait_for_service()
while finished(state.call_async(GetState.Request())).current_state.id != ACTIVE:
    time.sleep(1)  # The lifecycle manager needs that service too.
client.wait_for_server()
{'trials': trials, 'shuttle': shuttle}[sys.argv[1]]()
