"""Run any mission with the simulated robot: ros2 launch espalier sim.launch.py mission:=FILE world:=FILE."""

import os
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, LogInfo, OpaqueFunction
from launch.events.process import ProcessExited
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

# Each simulated robot has a clock and a map of its own.
OWN_TOPICS = ['/clock', '/tf', '/tf_static']


def loopback_hint() -> str:
    """Say how the ros2 command can find nodes that stay on loopback."""
    setting = 'ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST'
    if os.environ.get('RMW_IMPLEMENTATION') == 'rmw_zenoh_cpp':
        # The robot, the node and its guardian take the domain's first ports.
        first = 7410 + 250 * int(os.environ.get('ROS_DOMAIN_ID') or 0)
        endpoints = ','.join(f'"tcp/127.0.0.1:{port}"' for port in range(first, first + 3))
        setting = f"ZENOH_ROUTER_CHECK_ATTEMPTS=-1 ZENOH_CONFIG_OVERRIDE='connect/endpoints=[{endpoints}]'"
    elif os.environ.get('ROS_DISTRO') == 'humble':
        setting = 'ROS_LOCALHOST_ONLY=1'
    return ('The simulated robot stays on 127.0.0.1. For ros2 commands to find it, launch with loopback:=false, '
            f'or run: export {setting}; ros2 daemon stop')


def robot_gone(event: ProcessExited, context: LaunchContext) -> None:
    """End the launch, or the mission would wait for a robot that never comes."""
    if not context.is_shutdown:
        raise RuntimeError(f'the simulated robot exited with code {event.returncode}')


def start_robot(context: LaunchContext) -> list[Action]:
    """Start a robot that outlives Ctrl-C until the mission has cancelled its goals."""
    given = context.launch_configurations
    arguments = ['sim', '--linger=3s', '--speed=' + given['speed']]
    if given['world']:
        arguments.append(given['world'])
    if given['use_sim_time'].lower() == 'true':
        arguments.append('--clock')
    hints: list[Action] = []
    if given['loopback'].lower() == 'true':
        arguments.append('--loopback')
        hints.append(LogInfo(msg=loopback_hint()))
    return [*hints, Node(
        package='espalier',
        executable='espalier',
        exec_name='sim',
        namespace=given['namespace'] or None,
        arguments=arguments,
        remappings=[(topic, topic.lstrip('/')) for topic in OWN_TOPICS],
        output='screen',
        on_exit=robot_gone,
    )]


def generate_launch_description() -> LaunchDescription:
    """Take the arguments of espalier.launch.py too."""
    return LaunchDescription([
        DeclareLaunchArgument('world', default_value='', description='The world file; without one, an open floor'),
        DeclareLaunchArgument(
            'speed', default_value='1', description='Simulated seconds per second, best with use_sim_time'),
        DeclareLaunchArgument(
            'loopback', default_value='true',
            description='Keep all traffic on 127.0.0.1, so that no real robot takes the goals'),
        IncludeLaunchDescription(
            PythonLaunchDescriptionSource(str(Path(__file__).with_name('espalier.launch.py'))),
            launch_arguments=[('own_topics', ' '.join(OWN_TOPICS))]),
        OpaqueFunction(function=start_robot),
    ])
