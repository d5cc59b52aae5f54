"""The program ``strips-planner-node``, which says what to install if ROS is missing."""

from strips_planner_ros.cli.console import Exit, report_diagnostics
from strips_planner_ros.cli.extras import require_ros
from strips_planner_ros.model.errors import ModelError


def main() -> int:
    try:
        require_ros()
    except ModelError as error:
        report_diagnostics(error.diagnostics)
        return Exit.BAD_INPUT
    from strips_planner_ros.ros import planner_node

    return planner_node.main()
