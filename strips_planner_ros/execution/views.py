"""What the executive shows of itself, for feedback, latched topics and diagnostics."""

from dataclasses import dataclass
from enum import StrEnum

from strips_planner_ros.execution.commands import StepStatus
from strips_planner_ros.execution.events import Method
from strips_planner_ros.model.plan import Step


class Phase(StrEnum):
    IDLE = "idle"
    PLANNING = "planning"
    EXECUTING = "executing"
    WAITING = "waiting"
    HALTING = "halting"
    PAUSED = "paused"
    STOPPED = "stopped"


@dataclass(frozen=True, slots=True)
class PlanView:
    """The latest plan, which stays on show after its goal has ended."""

    goal_id: str = ""
    goal: str = ""
    revision: int = 0
    method: Method = Method.SEARCH
    cost: float | None = None
    steps: tuple[Step, ...] = ()
    statuses: tuple[StepStatus, ...] = ()
    execution_ids: tuple[str, ...] = ()


class Level(StrEnum):
    OK = "ok"
    WARN = "warn"
    ERROR = "error"
    STALE = "stale"


@dataclass(frozen=True, slots=True)
class Health:
    """One entry of ``/diagnostics``."""

    name: str
    level: Level
    message: str
    values: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    """``truth`` is None where it is unknown. Each binding gives a value to each variable."""

    truth: bool | None
    variables: tuple[str, ...] = ()
    bindings: tuple[tuple[str, ...], ...] = ()
