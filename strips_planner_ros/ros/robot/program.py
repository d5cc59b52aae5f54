"""Starts what a robot's file describes, or only examines it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rclpy.parameter import Parameter

from strips_planner_ros.robot.description import Description
from strips_planner_ros.ros.parameter_files import planner_command
from strips_planner_ros.ros.process import Process
from strips_planner_ros.ros.robot.checking import connecting
from strips_planner_ros.ros.robot.node import RobotNode
from strips_planner_ros.ros.robot.planning import (
    for_dry_run,
    note_unbound,
    planner_parameters,
    with_files,
)
from strips_planner_ros.ros.simulation.children import Child

#: A dry run's steps must not reach a real ``perform`` server beside it. Jazzy remaps an action
#: only part by part.
_PARTS = ("send_goal", "cancel_goal", "get_result", "feedback", "status")
_APART = [
    word
    for name in ("perform", *(f"perform/_action/{part}" for part in _PARTS))
    for word in ("--ros-args", "--remap", f"{name}:=dry_run/{name}")
]


@contextmanager
def checked_robot(
    path: Path, ros_arguments: Sequence[str], is_dry: bool = False, name: str = "robot"
) -> Iterator[tuple[Process, RobotNode, dict[str, Any]]]:
    """Raises ``ModelError`` with every mistake in the file. Nothing has been started by then."""
    robot = Description(path)
    parameters = planner_parameters(robot)
    clock = Parameter("use_sim_time", value=parameters.get("use_sim_time", False))
    with Process(ros_arguments) as process:
        node = process.add(RobotNode(robot, is_dry, name, parameter_overrides=[clock]))
        if node.manipulator or "manipulator" not in robot.data:
            note_unbound(robot, parameters, node.manipulator.actions if node.manipulator else [])
        robot.raise_faults()
        yield process, node, parameters


def run_robot(path: Path, ros_arguments: Sequence[str], is_dry: bool, with_planner: bool) -> str:
    """Until a signal. Returns why the planner ended, if it did so first."""
    ros_arguments = [*ros_arguments, *(_APART if is_dry else ())]
    with (
        ExitStack() as planner,
        checked_robot(path, ros_arguments, is_dry) as (process, node, parameters),
    ):
        with connecting(node.robot):
            node.start()
        node.robot.raise_faults()
        if not with_planner:
            process.spin()
            return ""
        if is_dry:
            parameters = for_dry_run(parameters, Path(planner.enter_context(TemporaryDirectory())))
        child = planner.enter_context(_planner(node.robot, parameters, ros_arguments))
        process.spin_until(child.ending)
        child.interrupt()
        return "" if process.interrupted else child.ending()


def run_planner(path: Path, ros_arguments: Sequence[str]) -> str:
    """Off board, where the robot's interface packages need not be installed."""
    robot = Description(path)
    parameters = planner_parameters(robot)
    robot.raise_faults()
    with Process([]) as process, _planner(robot, parameters, ros_arguments) as child:
        process.spin_until(child.ending)
        return "" if process.interrupted else child.ending()


@contextmanager
def _planner(
    robot: Description, parameters: dict[str, Any], ros_arguments: Sequence[str]
) -> Iterator[Child]:
    with TemporaryDirectory() as folder:
        command = planner_command(with_files(parameters, robot, Path(folder)), Path(folder))
        with Child(
            "the planner", [*command, *ros_arguments], lambda line: print(line, file=sys.stderr)
        ) as child:
            yield child
