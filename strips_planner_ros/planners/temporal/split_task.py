"""Grounds a problem's starts and ends, searches them, and reads the timed plans off."""

from collections.abc import Generator, Iterable
from enum import Enum, auto
from functools import cached_property

from strips_planner_ros.grounding.grounding import Grounding, LastGrounding
from strips_planner_ros.kernels.meter import Monitor
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.planners.forward.search_space import EXHAUSTED, SOLVED
from strips_planner_ros.planners.planner import Ending
from strips_planner_ros.planners.ration import Offer
from strips_planner_ros.planners.temporal.durations import SEPARATION
from strips_planner_ros.planners.temporal.overlap import is_serialisable, samples_durations
from strips_planner_ros.planners.temporal.scheduling import in_time_order
from strips_planner_ros.planners.temporal.snap_search import SnapSearch
from strips_planner_ros.planners.temporal.snap_table import START
from strips_planner_ros.planners.temporal.snaps import Snaps
from strips_planner_ros.task.task import Task
from strips_planner_ros.validation.validator import validate

#: Yields the effort of each of its turns, in the meter's checks.
Turns = Generator[float, None, Ending]
_TURN = 1_000_000
#: The search that minds time shares work out best, so its turns count for little until it stalls.
_ADVANCING, _STALL = 0.001, 25


class Manner(Enum):
    """Which heuristic guides the search, or else that it leaves nothing out."""

    TIMED = auto()
    UNTIMED = auto()
    THOROUGH = auto()


class Splitter:
    """Keeps the split domain and its grounding for the next request."""

    def __init__(self, parts: int) -> None:
        self._parts = parts
        self._snaps: Snaps | None = None
        self._last = LastGrounding()

    def ground(self, problem: Problem, monitor: Monitor) -> tuple[Snaps, Grounding, Task | None]:
        with monitor.budget.statistics.grounding():
            if self._snaps is None or not self._snaps.move_to(problem):
                self._snaps = Snaps(problem, self._parts)
            grounding = self._last.of(self._snaps.problem, monitor)
            return self._snaps, grounding, grounding.task(monitor, is_whole=True)

    def shed(self, budget: Budget) -> None:
        self._last.shed(budget)


class SplitTask:
    """Serves one request. It grounds at the first turn of a search."""

    def __init__(self, splitter: Splitter, problem: Problem, monitor: Monitor) -> None:
        self._splitter, self._problem, self._monitor = splitter, problem, monitor

    @cached_property
    def _ground(self) -> tuple[Snaps, Grounding, Task | None]:
        return self._splitter.ground(self._problem, self._monitor)

    def search(self, manner: Manner, offer: Offer) -> Turns:
        problem = self._problem
        if self._ground[2] is None:
            is_exact = not (problem.constraints or samples_durations(problem.domain))
            return Ending.PROVED if is_exact else Ending.FINISHED
        search = self._new_search(manner, SEPARATION)
        for status in self._statuses(search):
            if status == SOLVED and (plan := self._valid_plan(search)):
                offer(plan)
            yield _ADVANCING if manner is Manner.TIMED and search.stall < _STALL else 1.0
        if not (manner is Manner.THOROUGH and is_serialisable(problem)):
            return Ending.FINISHED
        # Happenings may lie as close as they like, so a proof has to let them touch.
        search = self._new_search(manner, 0.0)
        for status in self._statuses(search):
            if status == SOLVED or search.has_skipped_overlap:
                return Ending.FINISHED
            yield 1.0
        return Ending.FINISHED if search.has_skipped_overlap else Ending.PROVED

    def _statuses(self, search: SnapSearch) -> Iterable[int]:
        task, statistics = self._ground[2], self._monitor.budget.statistics
        assert task is not None
        with self._monitor.metering(search) as meter:
            search.start(task, meter)
            while True:
                with statistics.searching(task.fact_count, task.operator_count):
                    status = search.run(_TURN)
                if status == EXHAUSTED:
                    return
                yield status

    def _new_search(self, manner: Manner, separation: float) -> SnapSearch:
        snaps, grounding, _ = self._ground
        search = SnapSearch(manner is Manner.THOROUGH, manner is Manner.TIMED)
        search.timeline.network.separation = separation
        names, number = snaps.problem.domain.predicates, grounding.predicate
        by_number = {number(name): name for name in names}
        numbered = [by_number.get(n, "") for n in range(max(by_number, default=0) + 1)]
        table = search.timeline.table
        table.roles.assign(snaps.roles.get(name, 0) for name in numbered)
        table.held.assign([list(map(number, snaps.held.get(name, ()))) for name in numbered])
        return search

    def _valid_plan(self, search: SnapSearch) -> Plan | None:
        """PDDL also forbids some simultaneous uses that grounding has simplified away."""
        plan, budget = self._plan(search), self._monitor.budget.with_grace()
        if validate(self._problem, plan, budget).valid:
            return plan
        search.serialise()
        plan = self._plan(search)
        search.rewind()
        return plan if validate(self._problem, plan, budget).valid else None

    def _plan(self, search: SnapSearch) -> Plan:
        snaps, grounding, task = self._ground
        assert task is not None
        timeline, actions = search.timeline, snaps.actions
        times, kinds, steps = list(timeline.network.times), timeline.table.kinds.view(), []
        for operator, step, event, least in zip(
            timeline.operators,
            grounding.steps(task, timeline.operators),
            timeline.events,
            timeline.least_durations,
            strict=True,
        ):
            if step.action in actions:
                length = None
                if kinds[operator] == START:
                    length = round(times[event + 1] - times[event], 10)
                    length = least if length - least < 1e-7 else length
                steps.append(
                    step._replace(action=actions[step.action], start=times[event], duration=length)
                )
        return in_time_order(steps)
