"""What to send to which ROS action, service or topic for each PDDL action."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.problem import Action, Problem
from strips_planner_ros.pddl.documents import load_document
from strips_planner_ros.robot.values import (
    MistakeError,
    Path,
    choices,
    construct,
    filled,
    placeholders,
)

KINDS = ("action", "service", "performer", "topic")
PRESENT_POSITIONS = "present_positions"
#: Seconds, for a step that names none.
_TIMEOUT = 120.0
_TESTS = {"is": operator.eq, "not": operator.ne, "above": operator.gt, "below": operator.lt}


@dataclass(frozen=True)
class Binding:
    """One step of an action's sequence. ``settings`` are the file's, with a preset filled in."""

    path: Path
    settings: Mapping[str, Any]

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if kind in self.settings)

    @property
    def name(self) -> str:
        return str(self.settings[self.kind])

    @property
    def timeout(self) -> float:
        return float(self.settings.get("timeout", _TIMEOUT))


@cache
def presets() -> dict[str, Any]:
    text = files(__package__).joinpath("presets.yaml").read_text(encoding="utf-8")
    return dict(load_document(Source("presets", text), {}, construct).data)


def binding_of(path: Path, step: Mapping[str, Any]) -> Binding:
    if "preset" not in step:
        return Binding(path, step)
    if (preset := presets().get(step["preset"])) is None:
        raise MistakeError(
            (*path, "preset"), f"unknown preset '{step['preset']}'", choices(presets())
        )
    defaults, settings = preset["parameters"], dict(preset["step"])
    known = ["preset", "name", *([] if "topic" in settings else ["timeout"]), *defaults]
    for key in step.keys() - known:
        raise MistakeError((*path, key), f"unknown key '{key}'", choices(known))
    for key in (key for key in defaults if defaults[key] == "required" and key not in step):
        raise MistakeError(path, f"the preset '{step['preset']}' needs '{key}'")
    settings[Binding(path, settings).kind] = step.get("name", Binding(path, settings).name)
    settings |= {"timeout": step["timeout"]} if "timeout" in step else {}
    return Binding(
        path, filled(settings, {key: step.get(key, defaults[key]) for key in defaults}, {})
    )


def parameters_of(action: Action) -> dict[str, tuple[str, ...]]:
    return {name[1:]: types for name, types in action.parameters}


def template_mistakes(
    path: Path,
    step: object,
    action: Action,
    problem: Problem,
    tables: Mapping[str, Mapping[str, Any]],
) -> Iterator[MistakeError]:
    """Every object that a parameter can stand for needs its entry in a table."""
    parameters = parameters_of(action)
    for place, table, name in placeholders(step, path):
        if name == PRESENT_POSITIONS and isinstance(step, dict) and "joint_states" in step:
            continue
        if name not in parameters:
            yield MistakeError(
                place, f"'{action.name}' has no parameter '{name}'", choices(parameters)
            )
        elif table and table not in tables:
            yield MistakeError(place, f"unknown table '{table}'", choices(tables))
        elif table and (
            lacking := [o for o in problem.objects_of(parameters[name]) if o not in tables[table]]
        ):
            yield MistakeError(place, f"'{table}' has no entry for {', '.join(lacking[:5])}")


def shortfall(rule: Mapping[str, Any], read: Callable[[str], Any]) -> str:
    """Why a result is no success, if it is none. ``read`` gives the value of a field's path."""
    for field, wanted in rule.items():
        value = read(field)
        for test, bound in wanted.items() if isinstance(wanted, dict) else (("is", wanted),):
            if test not in _TESTS:
                raise MistakeError((field, test), f"unknown test '{test}'", choices(_TESTS))
            if isinstance(value, str):
                bound = str(bound)
            elif isinstance(bound, str) or not isinstance(value, int | float):
                raise MistakeError((field,), f"cannot compare '{field}' with {bound!r}")
            if not _TESTS[test](value, bound):
                return f"{field} is {value!r}"
    return ""
