"""The node's parameters: one for each field of ``NodeSettings`` and of ``Settings``."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, fields
from functools import cached_property
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from strips_planner_ros.execution.settings import Settings, check_limits, setting
from strips_planner_ros.model.problem import Problem

_ROUTE = re.compile(r"\s*([^\s=]+)\s*=\s*(/?[A-Za-z_]\w*(?:/[A-Za-z_]\w*)*)\s*", re.ASCII)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class NodeSettings:
    domain: str = setting("", "Path of the PDDL domain")
    problem: str = setting(
        "", "Path of the PDDL problem that gives the first world. Its goal is never started"
    )
    autostart: bool = setting(True, "Configure and activate without a lifecycle manager")
    journal: str = setting("", "Path of the journal. Empty means a file under ROS_HOME")
    journal_size_limit: float = setting(
        64.0, "Megabytes, past which the journal forgets its oldest part", range=(1.0, 1048576.0)
    )
    restore: bool = setting(True, "Go on from the journal's last world, not from the problem's")
    heartbeat_timeout: float = setting(
        2.0, "Steady seconds without a heartbeat after which skills halt", range=(0.3, 3600.0)
    )
    halt_time: float = setting(
        0.0,
        "Steady seconds in which a robot surely halts without a heartbeat; 0 if that is not sure",
        range=(0.0, 3600.0),
    )
    robot_namespaces: bool = setting(False, "Send each robot's steps to <robot>/perform")
    skill_namespaces: tuple[str, ...] = setting(
        (), "Where the steps of an action or of a robot go instead, each as 'pick=arm'"
    )

    def __post_init__(self) -> None:
        _ = self.routes

    @cached_property
    def routes(self) -> Mapping[str, str]:
        """The namespace of each action or robot in ``skill_namespaces``."""
        routes = {}
        for entry in self.skill_namespaces:
            if not (route := _ROUTE.fullmatch(entry)):
                raise ValueError(f"skill_namespaces has {entry!r}, which is not 'name=namespace'")
            routes[route[1].lower()] = route[2]
        return routes

    @property
    def lease(self) -> float:
        """Seconds after the last heartbeat that named a step, by when it has surely halted."""
        return self.heartbeat_timeout + self.halt_time

    def check_routes(self, problem: Problem) -> None:
        """A misspelt name would send its steps to another robot's skills."""
        for name in self.routes:
            if name not in problem.domain.actions and name not in problem.objects:
                raise ValueError(f"skill_namespaces names {name!r}, which is no action or object")

    def namespace_of(self, action: str, robots: Sequence[str]) -> str:
        """Where the ``perform`` server for a step is. Empty means beside the node."""
        for name in (action, *robots):
            if name in self.routes:
                return self.routes[name]
        if self.robot_namespaces and robots:
            return re.sub(r"\W|^(?=\d)", "_", robots[0], flags=re.ASCII)
        return ""


AnySettings = TypeVar("AnySettings", NodeSettings, Settings)

PARAMETERS: Mapping[str, Field[Any]] = {
    declared.name: declared for declared in (*fields(NodeSettings), *fields(Settings))
}


def declare_parameters(node: Node) -> None:
    """Types are dynamic because ROS would refuse ``10`` where ``10.0`` is the default."""
    for name, declared in PARAMETERS.items():
        descriptor = ParameterDescriptor(
            description=declared.metadata["description"], dynamic_typing=True
        )
        if limits := declared.metadata.get("range"):
            bounds = {"from_value": limits[0], "to_value": limits[1]}
            if isinstance(declared.default, float):
                descriptor.floating_point_range = [FloatingPointRange(**bounds)]
            else:
                descriptor.integer_range = [IntegerRange(**bounds, step=1)]
        if choices := declared.metadata.get("choices"):
            descriptor.additional_constraints = f"One of {', '.join(choices)}"
        node.declare_parameter(name, ros_default(name), descriptor)


def ros_default(name: str) -> object:
    """ROS has no empty list, so a list with one empty text stands for it."""
    default = PARAMETERS[name].default
    return (list(default) or [""]) if isinstance(default, tuple) else default


def read_settings(node: Node, kind: type[AnySettings]) -> AnySettings:
    """Raises ``ValueError``, which names the parameter."""
    return kind(**{f.name: checked(f.name, node.get_parameter(f.name).value) for f in fields(kind)})


def checked(name: str, value: Any) -> Any:
    """The value as the settings hold it, if its type and range are right."""
    kind = type(PARAMETERS[name].default)
    if kind is tuple:
        return _names(name, value)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise ValueError(f"{name} is {value!r}, not {_KINDS[kind]}")
    check_limits(PARAMETERS[name], value)
    return float(value) if kind is float else value


def _names(name: str, value: Any) -> tuple[str, ...]:
    entries = [value] if isinstance(value, str | bool | int | float) else value or ()
    if not all(isinstance(entry, str) for entry in entries):
        raise ValueError(f'{name} is {value!r}, not a list of text: quote names such as "on"')
    return tuple(str(entry) for entry in entries if entry)
