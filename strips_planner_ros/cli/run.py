"""Start the planner, and the node that binds it to a robot, from one YAML file."""

import argparse

from strips_planner_ros.cli.arguments import add_robot, ros_arguments
from strips_planner_ros.cli.console import Exit, tell
from strips_planner_ros.cli.extras import require_ros

EXAMPLE = "strips-planner run robot.yaml --namespace rover"


def configure(parser: argparse.ArgumentParser) -> None:
    add_robot(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", choices=("planner", "robot"), help="for a planner off board")
    choice.add_argument("--dry-run", action="store_true", help="print what would be sent")


def run(arguments: argparse.Namespace) -> Exit:
    require_ros()
    from strips_planner_ros.ros.robot.program import run_planner, run_robot

    options = ros_arguments(arguments)
    if arguments.only == "planner":
        trouble = run_planner(arguments.robot, options)
    else:
        trouble = run_robot(arguments.robot, options, arguments.dry_run, not arguments.only)
    if trouble:
        tell(f"error: {trouble}")
    return Exit.FAILED if trouble else Exit.SUCCESS
