"""What the executive is told. Facts and goals are PDDL text, which the executive reads itself."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from strips_planner_ros.model.outcome import Status
from strips_planner_ros.model.plan import Step


class Now(NamedTuple):
    """Seconds on the ROS clock, which may pause or jump, and on a clock that never does."""

    ros: float
    steady: float


@dataclass(frozen=True, slots=True)
class Statement:
    """Changes to the world, taken whole or not at all.

    Each of ``facts`` holds any of ``(p a)``, ``(not (p a))`` and ``(= (f a) 3)``. ``objects``
    are declared as ``a b - box``.
    """

    facts: tuple[str, ...] = ()
    unknown_facts: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    removed_objects: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Updated(Statement):
    """Someone states how the world is. It is believed at once, and makes nothing sensed."""


@dataclass(frozen=True, slots=True)
class Observed(Statement):
    """A report from perception. A ``stamp`` of zero means now.

    ``covers`` makes it a snapshot: of these predicates, or patterns such as ``(at ?x hall)``,
    whatever it does not list is false. Given a ``lifetime``, its facts then turn unknown.
    """

    source: str = ""
    stamp: float = 0.0
    confidence: float = 1.0
    covers: tuple[str, ...] = ()
    lifetime: float = 0.0


@dataclass(frozen=True, slots=True)
class GoalRequested:
    """A new goal, which preempts any other. Empty text means the loaded problem's goal.

    If it is out of reach, wait up to ``wait`` seconds for the world to change. ``time_limit``
    bounds each search, and ``deadline`` the whole mission. Zero leaves each at its default.
    """

    goal_id: str
    goal: str
    wait: float = 0.0
    time_limit: float = 0.0
    deadline: float = 0.0
    optimal: bool = False
    planner: str = ""
    improvement_time: float | None = None


@dataclass(frozen=True, slots=True)
class GoalCancelled:
    goal_id: str


class Method(StrEnum):
    """Where a plan came from, cheapest first."""

    KERNEL = "kernel"
    MACRO = "macro"
    REPAIR = "repair"
    SEARCH = "search"


@dataclass(frozen=True, slots=True)
class PlanningEnded:
    """The answer to ``RequestPlan``. ``searches`` counts its calls of the engine."""

    request_id: int
    status: Status
    steps: tuple[Step, ...] = ()
    method: Method = Method.SEARCH
    reason: str = ""
    cost: float | None = None
    searches: int = 0


@dataclass(frozen=True, slots=True)
class StepAccepted:
    execution_id: str


@dataclass(frozen=True, slots=True)
class StepProgressed:
    """Feedback from a skill, which shows that it lives."""

    execution_id: str
    progress: float = 0.0
    message: str = ""


class Ending(StrEnum):
    """Each says that the skill is not moving. After the last two, it never began."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    REJECTED = "rejected"
    NO_SERVER = "no server"


@dataclass(frozen=True, slots=True)
class StepEnded:
    execution_id: str
    ending: Ending
    message: str = ""


@dataclass(frozen=True, slots=True)
class SkillLost:
    """The server of a step has vanished. That does not show that the robot has halted."""

    execution_id: str


@dataclass(frozen=True, slots=True)
class RobotChanged:
    """A robot drops out or comes back. Nothing is planned for one that is out."""

    robot: str
    available: bool


@dataclass(frozen=True, slots=True)
class Paused:
    """Let running steps finish, and start no more until resumed."""


@dataclass(frozen=True, slots=True)
class Stopped:
    """Cancel all motion, and start no more until resumed. The goal is kept."""

    reason: str = "stop was requested"


@dataclass(frozen=True, slots=True)
class Resumed:
    """Go on. Whoever resumes vouches that steps given up for lost have halted."""


@dataclass(frozen=True, slots=True)
class Deactivated:
    """Cancel all motion and end every goal, as before a shutdown."""

    reason: str = "the node was deactivated"


@dataclass(frozen=True, slots=True)
class ClockSet:
    """The system's clock was put forward, so only the steady clock says how much time passed."""


@dataclass(frozen=True, slots=True)
class Restarted:
    """The first event in a new process, after the state was restored from a journal."""


@dataclass(frozen=True, slots=True)
class Tick:
    """Time has passed: due when either clock reaches ``Executive.next_deadline``."""


Event: TypeAlias = (
    Updated
    | Observed
    | GoalRequested
    | GoalCancelled
    | PlanningEnded
    | StepAccepted
    | StepProgressed
    | StepEnded
    | SkillLost
    | RobotChanged
    | Paused
    | Stopped
    | Resumed
    | Deactivated
    | ClockSet
    | Restarted
    | Tick
)
