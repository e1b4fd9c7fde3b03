"""A plain rclpy node that prints each change of the speed, of the lock and of the label, and latches a label itself."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist
import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool
from unseen_msgs.msg import Label

rclpy.init()
node = rclpy.create_node('listener')
last: dict[str, object] = {}


def listen(topic: str, kind: type, read: Callable[[Any], object]) -> None:
    """Print the topic and what is read from a message, unless that is the same as before."""
    def heard(message: Any) -> None:
        if last.get(topic) != read(message):
            last[topic] = read(message)
            print(topic, last[topic])
    node.create_subscription(kind, topic, heard, 100)


listen('cmd_vel', Twist, lambda twist: twist.linear.x)
listen('lock', Bool, lambda lock: lock.data)
listen('copy', Label, lambda label: f'{label.text} {list(label.words)} {label.after}')
labels = node.create_publisher(Label, 'label', QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
labels.publish(Label(text='Tür 扉 🚪', words=['é', ''], after=7))
print('ready')
rclpy.spin(node)
