"""A plain rclpy node that latches a Bool on guard. Each line of its input is a word and how often to say it."""

import sys

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

rclpy.init()
node = rclpy.create_node(sys.argv[1])
publisher = node.create_publisher(Bool, 'guard', QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
for number, line in enumerate(sys.stdin, 1):
    word, times = line.split()
    for _ in range(int(times)):
        publisher.publish(Bool(data=word == 'true'))
    print('said', number)
node.destroy_node()
rclpy.shutdown()
