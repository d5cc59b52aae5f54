"""The searches and heuristics that are chosen by name, and A* for a cheapest plan."""

import math
from collections.abc import Iterator
from dataclasses import replace

from strips_planner_ros.grounding.mutexes import Mutexes
from strips_planner_ros.heuristics.estimator import Estimator
from strips_planner_ros.model.errors import UnsupportedError
from strips_planner_ros.model.formulas import decimal
from strips_planner_ros.model.options import ADMISSIBLE, HEURISTICS
from strips_planner_ros.planners.forward.eager_search import EagerSearch
from strips_planner_ros.planners.forward.search_space import EXHAUSTED, SOLVED
from strips_planner_ros.planners.planner import Ending, Request

#: The weights of the cost so far and of the estimate, and the heuristic if none is named.
_SEARCHES = {
    "breadth-first": (0.0, 0.0, "blind"),
    "astar": (1.0, 1.0, "lmcut"),
    "weighted-astar": (1.0, 3.0, "hff"),
    "greedy": (0.0, 1.0, "hff"),
}
_SLICE = 1_000_000
#: A* runs for this much work before h² pruning is worth a try, and that for this much.
_HEAD_START, _PRUNING = 5_000_000, 300_000_000
_SMALL, _THRIFTY_WORK = 2_000, 5_000_000
#: Where a step may cost less than nothing, every state has to be seen. This many is too many,
#: and so is this much work.
_MOST_EXHAUSTED, _MOST_EXHAUSTING_WORK = 500_000, 2_000_000_000


def solve(request: Request) -> Ending:
    options, task = request.options, request.task
    name = options.search or ("astar" if options.optimal else "greedy")
    heuristic = options.heuristic or _SEARCHES[name][2]
    if options.optimal and (name != "astar" or heuristic not in ADMISSIBLE):
        raise UnsupportedError(f"optimal planning needs astar with {' or '.join(ADMISSIBLE)}")
    if options.optimal and not request.grounding.usage.is_exact:
        raise UnsupportedError("optimal planning needs a metric that sums the costs of steps")
    if options.optimal and task.may_gain:
        return _exhaust(request)
    if options.optimal and not options.trace:
        if ending := _search(request, name, heuristic, _HEAD_START):
            return ending
        mutexes = Mutexes()
        with request.monitor.metering(mutexes) as meter:
            mutexes.prune(task, _PRUNING, meter)
    return _search(request, name, heuristic, math.inf) or Ending.FINISHED


def try_cheapest(request: Request) -> Ending | None:
    """None, and soon, unless the task is small."""
    task = request.task
    if len(task.rules) > _SMALL or task.may_gain or not request.grounding.usage.is_exact:
        return None
    optimal = replace(request, options=replace(request.options, optimal=True))
    return _search(optimal, "astar", "lmcut", _THRIFTY_WORK)


def _search(request: Request, name: str, heuristic: str, work: float) -> Ending | None:
    """None if so much work is not enough."""
    cost_weight, estimate_weight, _ = _SEARCHES[name]
    prunes = request.options.optimal and not request.options.trace
    search = EagerSearch(
        cost_weight,
        estimate_weight,
        prunes,
        Estimator(HEURISTICS.index(heuristic)),
        request.options.thrifty,
    )
    for status in _turns(search, request, work):
        if status == EXHAUSTED:
            return Ending.PROVED
        if status == SOLVED:
            request.report(list(search.plan))
            return Ending.PROVED if request.options.optimal else Ending.FINISHED
    return None


def _exhaust(request: Request) -> Ending:
    search = EagerSearch(1.0, 0.0)
    best, plan = math.inf, None
    for status in _turns(search, request, _MOST_EXHAUSTING_WORK):
        if search.space.has_gaining_loop or len(search.keys) > _MOST_EXHAUSTED:
            break
        if status == EXHAUSTED:
            if plan is not None:
                request.report(plan)
            return Ending.PROVED
        if status == SOLVED and search.space.costs[search.node] < best:
            best, plan = search.space.costs[search.node], list(search.plan)
    raise UnsupportedError(
        "a step may cost less than nothing here, so optimal planning has to see every "
        "state: there are too many, or a loop gains without end"
    )


def _turns(search: EagerSearch, request: Request, work: float) -> Iterator[int]:
    trace = request.options.trace
    with request.monitor.metering(search) as meter:
        search.start(request.task, meter)
        while meter.work < work:
            status = search.run(0 if trace else _SLICE, meter)
            if trace and status != EXHAUSTED:
                trace(_described(search, request))
            yield status


def _described(search: EagerSearch, request: Request) -> str:
    node, space = search.node, search.space
    cost, estimate = (decimal(round(v[node], 9)) for v in (space.costs, search.estimates))
    if node == 0:
        return f"state 0, the start: g = 0, h = {estimate}"
    (step,) = request.grounding.steps(request.task, [space.edges[node]])
    return f"state {node}, by {step} from {space.parents[node]}: g = {cost}, h = {estimate}"
