"""Run Espalier on a robot: ros2 launch espalier espalier.launch.py mission:=FILE."""

import json
import tempfile
from pathlib import Path

import yaml
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.frontend.parse_substitution import parse_substitution
from launch.events.process import ProcessExited
from launch.utilities import perform_substitutions
from launch_ros.actions import Node

BOOLEANS = ['true', 'false', 'True', 'False']
# The arguments that become flags of the same name.
FLAGS = ['record', 'record_limit', 'metrics', 'groot2', 'freeze_timeout']


def end_launch(event: ProcessExited, context: LaunchContext) -> list[Action]:
    """End the launch with the node. Only an exception makes ros2 launch exit with 1."""
    if context.is_shutdown:
        return []
    if event.returncode != 0:
        raise RuntimeError(f'Espalier exited with code {event.returncode}')
    return [Shutdown(reason='Espalier has finished')]


def as_nav2_reads(context: LaunchContext, path: str, folder: str) -> str:
    """Write a parameter file as Nav2's launch hands it on: under the namespace, and with substitutions expanded."""
    given = context.launch_configurations
    own = given['namespace']
    parts = (own if own.startswith('/') else given.get('ros_namespace', '') + '/' + own).split('/')
    namespace = ''.join('/' + part for part in parts if part)
    # Given a stream, a YAML error names the file.
    with open(path, 'rb') as stream:
        sections = yaml.safe_load(stream) or {}
    placed = {}
    for name, section in sections.items():
        full = '/' + str(name).lstrip('/')
        # Unlike Nav2, leave a section that already says where it applies.
        is_placed = full.startswith(('/**', '/*/')) or full.split('/')[1] == (namespace + '/').split('/')[1]
        placed[full if is_placed else namespace + full] = section
    # The copy shares nothing, and so is written without aliases, which ROS refuses.
    copy = json.loads(json.dumps(placed, default=str))
    # Expanding drops backslashes, so letters beyond ASCII must not be escaped.
    text = yaml.safe_dump(copy, sort_keys=False, width=2**30, allow_unicode=True)
    text = text.replace('<robot_namespace>', namespace)
    rewritten = Path(folder, Path(path).name)
    rewritten.write_text(perform_substitutions(context, parse_substitution(text)), encoding='utf-8')
    return str(rewritten)


def write_overrides(overrides: dict[str, object], folder: str) -> str:
    """Use a pattern of our own: ROS would merge /** into a file's first section, and its later ones would win."""
    with tempfile.NamedTemporaryFile('w', encoding='utf-8', dir=folder, suffix='.yaml', delete=False) as file:
        yaml.safe_dump({'/**/*': {'ros__parameters': overrides}}, file, allow_unicode=True)
    return file.name


def start_node(context: LaunchContext) -> list[Action]:
    """Leave out the arguments that are empty, so that the parameter file decides those."""
    given = context.launch_configurations
    arguments = [] if given['mode'] == 'once' else ['--' + given['mode']]
    if given['loopback'].lower() == 'true':
        arguments.append('--loopback')
    arguments += [f"--{name.replace('_', '-')}={given[name]}" for name in FLAGS if given[name]]

    overrides: dict[str, object] = {name: given[name] for name in ('mission', 'state', 'resume') if given[name]}
    overrides.update({name: given[name].lower() == 'true' for name in ('use_sim_time', 'realtime') if given[name]})
    if given['mode'] != 'once':
        overrides['autostart'] = given['autostart'].lower() == 'true'
    params_file = given['params_file']
    folder = tempfile.TemporaryDirectory(prefix='espalier-')
    if params_file and given['mode'] == 'navigator':
        params_file = as_nav2_reads(context, params_file, folder.name)
    if params_file:
        # Launch would only warn of a missing file, and the robot would run on defaults.
        arguments += ['--ros-args', '--params-file', params_file, '--']

    def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
        folder.cleanup()
        return end_launch(event, context)

    return [Node(
        package=given['package'],
        executable=given['executable'],
        exec_name='espalier',
        namespace=given['namespace'] or None,
        arguments=['run', *arguments],
        ros_arguments=['--log-level', given['log_level']],
        parameters=[write_overrides(overrides, folder.name)] if overrides else None,
        remappings=[(topic, topic.lstrip('/')) for topic in given['own_topics'].split()],
        output='screen',
        on_exit=on_exit,
    )]


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments, and start the node."""
    return LaunchDescription([
        DeclareLaunchArgument('mission', default_value='', description='The mission file, unless params_file names it'),
        DeclareLaunchArgument('params_file', default_value='', description='Parameters, as in config/params'),
        DeclareLaunchArgument('namespace', default_value='', description="The robot's namespace"),
        DeclareLaunchArgument(
            'mode', default_value='once', choices=['once', 'managed', 'navigator'],
            description="Run the mission and exit, serve ExecuteTree, or stand in for Nav2's bt_navigator"),
        DeclareLaunchArgument(
            'use_sim_time', default_value='', choices=['', *BOOLEANS], description='Take the time from /clock'),
        DeclareLaunchArgument(
            'autostart', default_value='true', choices=BOOLEANS,
            description='Configure and activate a managed node or a navigator'),
        DeclareLaunchArgument(
            'own_topics', default_value='/tf /tf_static', description='Global topics to move into the namespace'),
        DeclareLaunchArgument('record', default_value='', description='A folder to which each run is added'),
        DeclareLaunchArgument('record_limit', default_value='', description='The most MiB that its recordings take'),
        DeclareLaunchArgument('metrics', default_value='', description='[HOST:]PORT for Prometheus, as in 9464'),
        DeclareLaunchArgument('groot2', default_value='', description='[HOST:]PORT for Groot2, as in 1667'),
        DeclareLaunchArgument(
            'loopback', default_value='false', choices=BOOLEANS, description='Keep all traffic on 127.0.0.1'),
        DeclareLaunchArgument(
            'freeze_timeout', default_value='', description='How long the node may stand still, as in 700ms'),
        DeclareLaunchArgument(
            'realtime', default_value='', choices=['', *BOOLEANS], description='Ask for real-time priority'),
        DeclareLaunchArgument('state', default_value='', description='A folder where the mission outlasts a restart'),
        DeclareLaunchArgument(
            'resume', default_value='', choices=['', 'paused', 'auto', 'never'],
            description='What a start does with an unfinished mission'),
        DeclareLaunchArgument('log_level', default_value='info', description='debug, info, warn or error'),
        DeclareLaunchArgument('package', default_value='espalier', description='The package of the executable'),
        DeclareLaunchArgument('executable', default_value='espalier', description='A program with your own Go nodes'),
        OpaqueFunction(function=start_node),
    ])
