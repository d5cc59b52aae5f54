"""Several ways to plan with time take turns, each with its share of the effort."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from heapq import heapify, heappop, heappush

from strips_planner_ros.kernels.meter import Monitor
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.errors import UnsupportedError
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.planners.planner import Ending
from strips_planner_ros.planners.ration import Inner, Offer, Ration
from strips_planner_ros.planners.temporal.compression import Compression
from strips_planner_ros.planners.temporal.durations import instant_forms
from strips_planner_ros.planners.temporal.overlap import envelopes, samples_durations
from strips_planner_ros.planners.temporal.scheduling import schedule
from strips_planner_ros.planners.temporal.split_task import Manner, SplitTask, Splitter, Turns
from strips_planner_ros.validation.simulation import InvalidPlanError

#: The search that minds time finds the shortest schedules, so it has this much effort first.
_HEAD_START = 5.0
_SHARES = {Manner.TIMED: 1.0, Manner.UNTIMED: 2.0, Manner.THOROUGH: 0.2}
#: Whole actions have this share where nothing seems to need an overlap.
_FAVOUR = 200.0
_FIRST_EFFORT, _GROWTH = 40.0, 4.0
#: Into how many parts the range of a duration is cut, where its choice matters.
_PARTS = (2, 8, 64)


class TemporalPlanner:
    """``untimed`` plans for problems without time. Groundings are kept between requests."""

    def __init__(self, untimed: Inner) -> None:
        self._untimed = untimed
        self._compression: Compression | None = None
        self._splitters = [Splitter(parts) for parts in _PARTS]

    def solve(self, problem: Problem, options: Options, monitor: Monitor, offer: Offer) -> Ending:
        if options.optimal:
            raise UnsupportedError("optimal planning does not support time")
        ending = self._take_turns(problem, options, monitor, offer)
        if ending is not Ending.PROVED or not (forms := instant_forms(problem)):
            return ending
        # The proof has held each step to its invariant, which one that takes no time escapes.
        actions = {name: replace(action, name=name) for name, action in forms.items()}
        domain = replace(problem.domain, actions={**problem.domain.actions, **actions})

        def restore(plan: Plan) -> None:
            steps = (
                step._replace(action=forms[step.action].name) if step.action in forms else step
                for step in plan.steps
            )
            offer(Plan(tuple(steps)))

        lenient = replace(problem, domain=domain)
        return TemporalPlanner(self._untimed)._take_turns(lenient, options, monitor, restore)

    def shed(self, budget: Budget) -> None:
        for splitter in self._splitters:
            splitter.shed(budget)

    def _take_turns(
        self, problem: Problem, options: Options, monitor: Monitor, offer: Offer
    ) -> Ending:
        plans: list[Plan] = []

        def keep(plan: Plan) -> None:
            plans.append(plan)
            offer(plan)

        with ExitStack() as stack:
            queue = [
                (_HEAD_START * bool(rank), rank, share, stack.enter_context(closing(turns)))
                for rank, (share, turns) in enumerate(self._ways(problem, options, monitor, keep))
            ]
            heapify(queue)
            while queue and (options.anytime or not plans):
                spent, rank, share, turns = heappop(queue)
                try:
                    heappush(queue, (spent + next(turns) / share, rank, share, turns))
                except StopIteration as end:
                    if end.value is Ending.PROVED and not plans:
                        return Ending.PROVED
        return Ending.FINISHED

    def _ways(
        self, problem: Problem, options: Options, monitor: Monitor, offer: Offer
    ) -> Iterator[tuple[float, Turns]]:
        splitters = self._splitters if samples_durations(problem.domain) else self._splitters[:1]
        for splitter in splitters:
            task = SplitTask(splitter, problem, monitor)
            for manner in Manner:
                yield _SHARES[manner], task.search(manner, offer)
                is_first = splitter is splitters[0] and manner is Manner.TIMED
                if is_first and not (problem.timed_changes or problem.constraints):
                    yield 1.0, self._with_whole_actions(problem, options, monitor, offer)

    def _with_whole_actions(
        self, problem: Problem, options: Options, monitor: Monitor, offer: Offer
    ) -> Turns:
        if self._compression is None or self._compression.original is not problem.domain:
            self._compression = Compression(problem.domain)
        compression, compressed = self._compression, self._compression.problem(problem)

        def restore(plan: Plan) -> None:
            with suppress(InvalidPlanError):
                serial = compression.restore(compressed, plan)
                offer(schedule(problem, serial, monitor.budget.with_grace()))

        favour = 1.0 if options.anytime or envelopes(problem.domain) else _FAVOUR
        effort = _FIRST_EFFORT
        while not Ration(monitor, effort * favour).run(self._untimed, compressed, options, restore):
            yield effort
            effort *= _GROWTH
        return Ending.FINISHED
