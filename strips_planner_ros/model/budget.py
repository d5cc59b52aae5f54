"""The time and memory that one request may use, and the switch that cancels it."""

import copy
import math
import time
from collections.abc import Callable
from threading import Event

from strips_planner_ros.model.outcome import Statistics, Status

DEFAULT_MEMORY_LIMIT = 2048.0
MEGABYTE = 1 << 20
_GRACE_SECONDS = 1.0


class BudgetSpentError(Exception):
    """Unwinds whatever is at work; the engine turns it into an outcome."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Budget:
    """Seconds from now, and megabytes. Long work calls ``check`` every few milliseconds."""

    def __init__(
        self,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        cancel: Event | None = None,
        on_progress: Callable[[Statistics], None] | None = None,
    ) -> None:
        self.deadline = math.inf if time_limit is None else time.monotonic() + time_limit
        self.memory_limit = DEFAULT_MEMORY_LIMIT if memory_limit is None else memory_limit
        self.cancel = cancel or Event()
        self.statistics = Statistics()
        self._on_progress = on_progress

    def with_grace(self) -> "Budget":
        """For validating a plan that was found in time, which the deadline should not cost us."""
        extended = copy.copy(self)
        extended.deadline += _GRACE_SECONDS
        return extended

    def check(self, bytes_in_use: int = 0, stage: str = "") -> None:
        stage = stage or self.statistics.stage
        if self.cancel.is_set():
            raise BudgetSpentError(Status.CANCELLED, f"cancelled while {stage}")
        if time.monotonic() >= self.deadline:
            raise BudgetSpentError(Status.OUT_OF_TIME, f"the time limit passed while {stage}")
        if bytes_in_use > self.memory_limit * MEGABYTE:
            reason = f"the memory limit of {self.memory_limit:g} MB was reached while {stage}"
            raise BudgetSpentError(Status.OUT_OF_MEMORY, reason)
        if self._on_progress:
            self._on_progress(self.statistics)
