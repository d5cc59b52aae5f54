"""One run of one step, from its dispatch until its effects are seen."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from strips_planner_ros.execution.acting import Begun
from strips_planner_ros.execution.clock import NEVER
from strips_planner_ros.execution.commands import StepStatus
from strips_planner_ros.execution.evaluator import Writes
from strips_planner_ros.execution.events import Ending
from strips_planner_ros.execution.world import Key, Value
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.model.plan import Step
from strips_planner_ros.validation.semantics import Changes


class Cause(StrEnum):
    """Why a step is being cancelled. For the last two it may as well run to its end."""

    CONTROL = "control"
    RESTART = "restart"
    TIMEOUT = "timeout"
    INVARIANT = "invariant"
    NEEDLESS = "needless"
    OBSTRUCTED = "obstructed"


@dataclass(slots=True)
class Execution:
    """Times are elapsed ones, unless they are called steady.

    ``undo`` has what its start effects replaced, and ``unseen`` the sensed ones that have yet
    to be observed. ``mask`` has, as it stood after the start, all that the end should change to
    ``expected``: until then, perception may show those facts in any state between the two.
    ``guard`` is what the conditions that it needs all along rest on.
    """

    id: str
    begun: Begun
    index: int
    revision: int
    robots: tuple[str, ...]
    started: float
    due: float
    steady_due: float
    status: StepStatus = StepStatus.RUNNING
    cause: Cause | None = None
    reason: str = ""
    is_accepted: bool = False
    feedbacks: int = 0
    heard: float = NEVER
    heard_steady: float = NEVER
    ended: float = NEVER
    preconditions: Writes = field(default_factory=dict)
    undo: Writes = field(default_factory=dict)
    unseen: Writes = field(default_factory=dict)
    mask: Writes = field(default_factory=dict)
    expected: Writes = field(default_factory=dict)
    guard: dict[Key, None] = field(default_factory=dict)
    promised: dict[Key, Value] = field(default_factory=dict)
    needed: tuple[Atom, ...] = ()
    changes: Changes | None = None

    @property
    def step(self) -> Step:
        return self.begun.step

    @property
    def is_live(self) -> bool:
        """Whether its effects can be counted on."""
        return self.status in (StepStatus.RUNNING, StepStatus.CONFIRMING)


class News(NamedTuple):
    """An execution has a new status. ``is_lost`` says that it never confirmed its halt."""

    execution: Execution
    status: StepStatus
    ending: Ending | None = None
    is_lost: bool = False
