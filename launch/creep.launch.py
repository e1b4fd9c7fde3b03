"""The simulated robot creeps forward on cmd_vel, and stops for a person."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource


def generate_launch_description() -> LaunchDescription:
    """Take the other arguments of sim.launch.py too."""
    share = Path(__file__).parents[1]
    return LaunchDescription([IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(share / 'launch/sim.launch.py')),
        launch_arguments=[
            ('mission', str(share / 'config/missions/creep.yaml')),
            ('world', str(share / 'config/worlds/creep.yaml')),
        ])])
