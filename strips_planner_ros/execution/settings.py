"""Every choice that the executive leaves to its user, with a default that is safe."""

from dataclasses import Field, dataclass, field, fields
from typing import Any

_DAY = 86400.0


def setting(default: object, description: str, **limits: object) -> Any:
    """``limits`` may give a ``range``, both ends included, or ``choices``."""
    return field(default=default, metadata={"description": description, **limits})


def check_limits(declared: Field[Any], value: Any) -> None:
    name = declared.name
    if (limits := declared.metadata.get("range")) and not limits[0] <= value <= limits[1]:
        raise ValueError(f"{name} is {value}, not from {limits[0]:g} to {limits[1]:g}")
    if (choices := declared.metadata.get("choices")) and value not in choices:
        raise ValueError(f"{name} is {value!r}, not one of {', '.join(choices)}")


def _seconds(default: float, description: str, least: float = 0.0) -> Any:
    return setting(default, description, range=(least, _DAY))


@dataclass(frozen=True, slots=True)
class Settings:
    """Seconds are on the ROS clock unless they are called steady."""

    sensed: tuple[str, ...] = setting(
        (), "Predicates and functions that are unknown until stated or reported"
    )
    unsensed: tuple[str, ...] = setting(
        (), "Predicates and functions whose effects apply on success though a source writes them"
    )
    functional: tuple[str, ...] = setting(
        (), "Predicates whose last argument has one value at a time: a new fact retracts the old"
    )
    lifetimes: tuple[str, ...] = setting(
        (), "Seconds after which a predicate's reports turn unknown, each as 'name=2.5'"
    )
    debounce: float = _seconds(
        0.2, "Seconds for which a report must stand if it contradicts one as recent as this"
    )
    minimum_confidence: float = setting(
        0.5, "Observations that give a lower confidence are ignored", range=(0.0, 1.0)
    )
    future_tolerance: float = _seconds(1.0, "Stamps more seconds ahead than this are refused")
    source_timeout: float = _seconds(
        3.0, "Seconds of silence after which what a source kept repeating is unknown; 0 for never"
    )
    effect_timeout: float = _seconds(
        3.0, "Seconds to wait for a finished step's sensed effects to be observed", 0.001
    )
    sensing_timeout: float = _seconds(
        15.0, "Seconds to wait for an unknown fact before planning without it, or failing"
    )
    settle_time: float = _seconds(
        1.0, "Seconds to wait for the world to right itself before a mission under way fails"
    )
    accept_timeout: float = _seconds(5.0, "Steady seconds for a skill to accept a step", 0.001)
    cancel_timeout: float = _seconds(5.0, "Steady seconds for a skill to confirm a halt", 0.001)
    silence_timeout: float = _seconds(
        10.0, "Seconds, on both clocks, that a skill may break off regular feedback; 0 for ever"
    )
    step_timeout: float = _seconds(120.0, "Seconds for a step that has no duration", 0.001)
    duration_factor: float = setting(
        3.0, "A durative step may take this many times its duration", range=(1.0, 1000.0)
    )
    duration_margin: float = _seconds(30.0, "Seconds added to a durative step's time-out")
    max_attempts: int = setting(
        3, "Failures after which a step is left out of planning", range=(1, 1000)
    )
    max_repeats: int = setting(
        5, "Times that a mission may meet the same setback before it ends", range=(1, 1000)
    )
    replanning: bool = setting(True, "Recover when the plan breaks; otherwise the goal fails")
    monitoring: str = setting(
        "plan",
        "Watch the whole 'plan', check only each 'step' as it runs, or replan on every 'change'",
        choices=("plan", "step", "change"),
    )
    local_repair: bool = setting(True, "Try to keep the rest of a broken plan before searching")
    macro_capacity: int = setting(64, "Generalised plans to keep for later goals", range=(0, 10000))
    planner: str = setting("forward", "The planner for goals that name none")
    planning_time_limit: float = _seconds(30.0, "Steady seconds for each search", 0.001)
    improvement_time: float = _seconds(0.0, "Steady seconds to look for a cheaper first plan")
    planning_memory_limit: float = setting(
        2048.0, "Megabytes for each search", range=(1.0, 1048576.0)
    )
    robot_types: tuple[str, ...] = setting(
        ("robot",), "Types whose objects are robots; steps of different robots may run at once"
    )
    one_step_per_robot: bool = setting(
        True, "A robot runs one step at a time, unless the plan needs the overlap"
    )
    start_paused: bool = setting(False, "Move nothing until resumed")

    def __post_init__(self) -> None:
        for declared in fields(self):
            check_limits(declared, getattr(self, declared.name))
