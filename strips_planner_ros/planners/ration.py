"""Searches that get only so much effort."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from strips_planner_ros.kernels.meter import Meter, Monitor
from strips_planner_ros.kernels.structs import Struct
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.planners.planner import Ending

Offer = Callable[[Plan], None]
#: Plans for a problem without constraints or preferences.
Inner = Callable[[Problem, Options, Monitor, Offer], Ending]


class _RationSpentError(Exception):
    pass


class Ration(Monitor):
    """Effort counts the meter's checks, a few milliseconds each, so every run is the same.

    Grounding is free, since later searches use it too.
    """

    def __init__(self, monitor: Monitor, effort: float) -> None:
        super().__init__(monitor.budget)
        self._structs, self._lock = monitor._structs, monitor._lock  # They share one memory limit.
        self._effort = effort
        self._outer = monitor if isinstance(monitor, Ration) else None
        self.spent = 0

    def run(self, inner: Inner, problem: Problem, options: Options, offer: Offer) -> Ending | None:
        """None if the effort did not suffice."""
        try:
            return inner(problem, options, self, offer)
        except _RationSpentError:
            if self.spent <= self._effort:
                raise
            return None

    def _count(self) -> None:
        if self._outer:
            self._outer._count()
        self.spent += self.budget.statistics.stage != "grounding"
        if self.spent > self._effort:
            raise _RationSpentError

    @contextmanager
    def metering(
        self, *structs: Struct, check: Callable[[], None] | None = None
    ) -> Iterator[Meter]:
        def count() -> None:
            if check:
                check()
            self._count()

        with super().metering(*structs, check=count) as meter:
            yield meter
