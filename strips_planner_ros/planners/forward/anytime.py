"""Looks for ever cheaper plans, until the budget ends or none is left."""

from collections.abc import Callable
from itertools import chain, count, cycle, repeat

from strips_planner_ros.planners.forward.attempts import (
    Attempt,
    exhaustively,
    goal_by_goal,
    lazy_search,
    shorten,
    with_restarts,
)
from strips_planner_ros.planners.forward.lazy_search import LazySearch
from strips_planner_ros.planners.forward.portfolio import Portfolio
from strips_planner_ros.planners.forward.search_space import COST_TOLERANCE
from strips_planner_ros.planners.planner import Ending, Request

_WEIGHTS = (5.0, 3.0, 2.0, 1.5)
_THOROUGH_SHORTENING = 200_000_000
_WEIGHTED, _SHUFFLED = "weighted A*", "a shuffled search"


def improve(request: Request, plan: list[int], cost: float) -> Ending:
    return _Improvement(request, cost).run(plan)


class _Improvement:
    """Weighted A* within the best cost, with falling weights, beside shuffled greedy searches.

    Those ignore the bound, as a plan may be the best only once it has been shortened.
    """

    def __init__(self, request: Request, cost: float) -> None:
        self._request, self._task, self._monitor = request, request.task, request.monitor
        self._best = cost
        self._is_exact = request.grounding.usage.is_exact
        self._weights = chain(_WEIGHTS, repeat(1.0))
        self._bounded = LazySearch()
        self._seeds = count(1 << 16, 1 << 16)
        self._styles = cycle(range(4))

    def run(self, plan: list[int]) -> Ending:
        self._consider(plan, _THOROUGH_SHORTENING)
        sources: dict[str, Callable[[], Attempt]] = {
            _WEIGHTED: self._weighted,
            _SHUFFLED: self._shuffled,
        }
        with Portfolio(self._request.options.threads) as portfolio:
            for name, source in sources.items():
                portfolio.add(name, source(), 1.0)
            while True:
                for ended in portfolio.play_round():
                    if ended.plan is None:
                        is_proof = self._is_exact and not self._task.may_gain
                        return Ending.PROVED if is_proof else Ending.FINISHED
                    work = self._consider(ended.plan, min(4 * ended.work, _THOROUGH_SHORTENING))
                    portfolio.add(ended.name, sources[ended.name](), 1.0, delay=work)

    def _weighted(self) -> Attempt:
        self._bounded = lazy_search(with_costs=True, weight=next(self._weights), bound=self._best)
        return exhaustively(self._bounded, self._task, self._monitor)

    def _shuffled(self) -> Attempt:
        style, seed = next(self._styles), next(self._seeds)
        search = lazy_search(
            with_costs=True,
            with_landmarks=style < 2,
            with_novelty=style < 2,
            with_lookahead=style % 2 == 1,
        )
        attempt = goal_by_goal if style == 3 else with_restarts
        return attempt(search, self._task, self._monitor, seed)

    def _consider(self, plan: list[int], work: int) -> int:
        """Return the work that it may have taken."""
        plan, cost = shorten(plan, self._task, self._monitor, work)
        is_cheaper = cost < self._best - COST_TOLERANCE
        if is_cheaper:
            self._best = self._bounded.strategy.bound = cost
        # Where costs only approximate the metric, the validator has to judge.
        if is_cheaper or not self._is_exact:
            self._request.report(plan)
        return work // 4
