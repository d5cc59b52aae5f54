"""Mistakes in a robot's file that only ROS finds."""

from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.impl.implementation_singleton import rclpy_implementation

from strips_planner_ros.robot.description import Description
from strips_planner_ros.robot.values import MistakeError


@contextmanager
def connecting(robot: Description, *path: object) -> Iterator[None]:
    """As ``robot.checking``. The middleware refuses a name that is used with two types."""
    with robot.checking(*path):
        try:
            yield
        except rclpy_implementation.RCLError as error:
            cause = str(error).partition(", at ")[0]
            raise MistakeError((), f"ROS refuses it: {cause}", "give a name one type") from None
