"""The planner node's parameters, as a robot's file gives them."""

from pathlib import Path
from typing import Any

from strips_planner_ros.pddl.printer import print_problem
from strips_planner_ros.robot.description import Description
from strips_planner_ros.robot.values import MistakeError, choices
from strips_planner_ros.ros.parameters import PARAMETERS, NodeSettings, checked
from strips_planner_ros.sim.arm.topics import SENSED

_FROM_THE_FILE = ("domain", "problem")


def planner_parameters(robot: Description) -> dict[str, Any]:
    """What a rule writes is sensed, and a manipulator starts paused."""
    parameters: dict[str, Any] = {"start_paused": "manipulator" in robot.data}
    known = [name for name in (*PARAMETERS, "use_sim_time") if name not in _FROM_THE_FILE]
    for name, value in robot.data.get("planner", {}).items():
        with robot.checking("planner", name):
            if name not in known:
                raise MistakeError((), f"unknown parameter '{name}'", choices(known))
            parameters[name] = _checked(name, value, robot)
    sensed = [*parameters.get("sensed", ()), *(rule.name for rule in robot.rules)]
    if "manipulator" in robot.data:
        sensed += SENSED
        parameters.setdefault("step_timeout", 300.0)
    return parameters | ({"sensed": list(dict.fromkeys(sensed))} if sensed else {})


def _checked(name: str, value: Any, robot: Description) -> Any:
    if isinstance(value, list):
        value = list(map(str, value))
    elif isinstance(value, float):
        value = int(value) if value.is_integer() else float(value)
    try:
        value = checked("autostart" if name == "use_sim_time" else name, value)
        if name == "skill_namespaces":
            NodeSettings(skill_namespaces=value).check_routes(robot.problem)
    except ValueError as error:
        raise MistakeError((), str(error).replace("autostart", name)) from None
    return list(value or [""]) if isinstance(value, tuple) else value


def with_files(parameters: dict[str, Any], robot: Description, folder: Path) -> dict[str, Any]:
    problem = folder / "problem.pddl"
    problem.write_text(print_problem(robot.problem), encoding="utf-8")
    return parameters | {"domain": str(robot.domain_file), "problem": str(problem)}


def for_dry_run(parameters: dict[str, Any], folder: Path) -> dict[str, Any]:
    """No step may reach a real skill server, and what is imagined must never be restored."""
    routes = ("skill_namespaces", "robot_namespaces")
    kept = {name: value for name, value in parameters.items() if name not in routes}
    return kept | {"journal": str(folder / "journal.sqlite3")}


def note_unbound(robot: Description, parameters: dict[str, Any], served: list[str]) -> None:
    routes = NodeSettings(
        skill_namespaces=tuple(filter(None, parameters.get("skill_namespaces", ())))
    ).routes
    for action in robot.problem.domain.actions:
        if action not in (*robot.bindings, *served, *routes):
            hint = (
                "bind it under 'actions', or send it elsewhere with the planner's skill_namespaces"
            )
            robot.note(("actions",), f"nothing performs '{action}'", hint)
