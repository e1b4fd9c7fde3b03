"""Bring up an installed Nav2 with Espalier as its navigator: ros2 launch espalier navigation.launch.py."""

import os
import shlex
from pathlib import Path

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_ros.actions import PushRosNamespace

# In these, only bringup_launch.py enters the namespace, and navigation_launch.py leaves that to its caller.
CALLER_PUSHES_NAMESPACE = ('humble', 'jazzy', 'kilted')
# The arguments that become flags of the same name.
FLAGS = ['record', 'record_limit', 'metrics', 'groot2', 'freeze_timeout']


def navigator_prefix(given: dict[str, str]) -> str:
    """Make a prefix that drops bt_navigator's path, and gives its arguments to Espalier."""
    program = Path(get_package_prefix(given['package']), 'lib', given['package'], given['executable'])
    command = [str(program), 'run', '--navigator']
    if given['mission']:
        command.append(given['mission'])
    command += [f"--{name.replace('_', '-')}={given[name]}" for name in FLAGS if given[name]]
    return shlex.join([*command, '--in-place-of'])


def start_nav2(context: LaunchContext) -> list[Action]:
    """Run Nav2's own launch file, so that the parameters, namespace and remaps are exactly its own."""
    given = context.launch_configurations
    arguments = {name: value for name, value in given.items() if isinstance(value, str)} | {
        'launch-prefix': navigator_prefix(given),
        'launch-prefix-filter': 'bt_navigator$',
        # A component cannot be replaced.
        'use_composition': 'False',
        'use_namespace': str(bool(given['namespace'])),
    }
    file = given['nav2_launch']
    if not file:
        localizes = given.get('map') or given.get('slam', '').lower() in ('true', '1', 'yes', 'on')
        name = 'bringup_launch.py' if localizes else 'navigation_launch.py'
        file = str(Path(get_package_share_directory('nav2_bringup'), 'launch', name))
    is_bare = Path(file).name == 'navigation_launch.py' and os.environ.get('ROS_DISTRO') in CALLER_PUSHES_NAMESPACE
    entering = [PushRosNamespace(given['namespace'])] if given['namespace'] and is_bare else []
    nav2 = IncludeLaunchDescription(AnyLaunchDescriptionSource(file), launch_arguments=arguments.items())
    return [GroupAction([*entering, nav2])]


def generate_launch_description() -> LaunchDescription:
    """Take Nav2's arguments too, such as params_file, map and use_sim_time."""
    return LaunchDescription([
        DeclareLaunchArgument(
            'nav2_launch', default_value='', description="A launch file that starts bt_navigator; by default Nav2's"),
        DeclareLaunchArgument('namespace', default_value='', description="The robot's namespace"),
        DeclareLaunchArgument('mission', default_value='', description='A mission that binds your guards'),
        DeclareLaunchArgument(
            'freeze_timeout', default_value='', description='How long the node may stand still, as in 700ms'),
        DeclareLaunchArgument('record', default_value='', description='A folder to which each run is added'),
        DeclareLaunchArgument('record_limit', default_value='', description='The most MiB that its recordings take'),
        DeclareLaunchArgument('metrics', default_value='', description='[HOST:]PORT for Prometheus, as in 9464'),
        DeclareLaunchArgument('groot2', default_value='', description='[HOST:]PORT for Groot2, as in 1667'),
        DeclareLaunchArgument('package', default_value='espalier', description='The package of the executable'),
        DeclareLaunchArgument('executable', default_value='espalier', description='A program with your own Go nodes'),
        OpaqueFunction(function=start_nav2),
    ])
