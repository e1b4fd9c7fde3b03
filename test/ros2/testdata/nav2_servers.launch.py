"""Nav2's planner, controller, behavior server and navigator, started as Nav2's own launch file starts them."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.descriptions import ParameterFile
from nav2_common.launch import RewrittenYaml

SERVERS = {
    'controller_server': 'nav2_controller',
    'planner_server': 'nav2_planner',
    'behavior_server': 'nav2_behaviors',
    'bt_navigator': 'nav2_bt_navigator',
}


def start(context: LaunchContext) -> list[Action]:
    """Start each server, and their manager."""
    given = context.launch_configurations
    nested = RewrittenYaml(source_file=given['params_file'], root_key=given['namespace'], param_rewrites={})
    parameters = ParameterFile(nested, allow_substs=True)
    common = {'namespace': given['namespace'], 'output': 'screen'}
    remappings = [('/tf', 'tf'), ('/tf_static', 'tf_static')]
    return [
        *(Node(package=package, executable=name, parameters=[parameters], remappings=remappings, **common)
          for name, package in SERVERS.items()),
        Node(package='nav2_lifecycle_manager', executable='lifecycle_manager', **common,
             parameters=[{'autostart': True, 'node_names': list(SERVERS), 'bond_timeout': 20.0}]),
    ]


def generate_launch_description() -> LaunchDescription:
    """Take a namespace and a parameter file."""
    return LaunchDescription([
        DeclareLaunchArgument('namespace', default_value=''),
        DeclareLaunchArgument('params_file'),
        OpaqueFunction(function=start),
    ])
