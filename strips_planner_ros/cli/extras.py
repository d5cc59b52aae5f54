"""What a command needs beyond the planner. Each refusal has the command that installs it."""

import sys
from importlib.util import find_spec

from strips_planner_ros.model.errors import refusal


def require_ros() -> None:
    if not find_spec("rclpy") and sys.version_info >= (3, 15):
        raise refusal(
            "this needs ROS 2, and rclpy has no build for this Python",
            "make an environment with Python 3.14, and run there: pip install '.[ros]'",
        )
    if not find_spec("rclpy"):
        raise refusal(
            "this needs ROS 2, and rclpy is not installed",
            "source a ROS 2 Jazzy workspace, or on Linux x86_64 run: pip install '.[ros]'",
        )
    if not find_spec("strips_planner_ros.msg"):
        raise refusal(
            "this package was installed without its ROS interfaces",
            "generating them needs g++ and Python's headers (apt install g++ python3-dev);"
            " then run pip install --no-cache-dir '.[ros]' again, or colcon build",
        )


def require_pillow() -> None:
    if not find_spec("PIL"):
        raise refusal("a recording needs Pillow", "run `pip install 'pillow>=10.1'`")
