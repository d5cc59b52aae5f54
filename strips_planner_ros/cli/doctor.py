"""Check that every action is bound, every server is up, every source is live and the clocks agree.

Nothing moves. The exit code is 2 for a mistake in the file, and 1 for a fault of the robot.
"""

import argparse

from strips_planner_ros.cli.arguments import add_json, add_robot, positive_number, ros_arguments
from strips_planner_ros.cli.console import Exit, report_diagnostics, show
from strips_planner_ros.cli.extras import require_ros

EXAMPLE = "strips-planner doctor robot.yaml"


def configure(parser: argparse.ArgumentParser) -> None:
    add_robot(parser)
    parser.add_argument(
        "--wait", type=positive_number, default=3.0, metavar="S", help="listen so long (default: 3)"
    )
    add_json(parser)


def run(arguments: argparse.Namespace) -> Exit:
    require_ros()
    from strips_planner_ros.ros.robot.doctor import findings
    from strips_planner_ros.ros.robot.program import checked_robot

    with checked_robot(arguments.robot, ros_arguments(arguments), name="doctor") as checked:
        process, node, parameters = checked
        process.spin_until(lambda: False, arguments.wait)
        found = list(findings(node, parameters))
    report_diagnostics(found, arguments.json)
    if not (found or arguments.json):
        show("all is in order")
    return Exit.FAILED if found else Exit.SUCCESS
