"""Plans under constraints and preferences with a planner that knows neither."""

from strips_planner_ros.kernels.meter import Monitor
from strips_planner_ros.model.errors import UnsupportedError
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.model.substitution import counted_preferences
from strips_planner_ros.planners.constraints.compilation import (
    Priced,
    Switched,
    instance_count,
)
from strips_planner_ros.planners.constraints.hardening import Hardening
from strips_planner_ros.planners.constraints.stated import Stated
from strips_planner_ros.planners.planner import Ending
from strips_planner_ros.planners.ration import Inner, Offer, Ration

#: How many searches' worth of effort the first plan spends on preferences.
_FIRST_PLAN_SEARCHES = 40
_MOST_PRICED = 20_000


def solve(
    problem: Problem, options: Options, monitor: Monitor, offer: Offer, inner: Inner
) -> Ending:
    """For a problem without time."""
    if counted_preferences(problem) and not options.optimal:
        search = Hardening(Switched(problem), problem, options, monitor, inner)
        constraints = problem.domain.constraints + problem.constraints
        size = sum(instance_count(problem, constraint.variables) for constraint in constraints)
        priced = Priced(problem) if options.anytime and size <= _MOST_PRICED else None
        return _soften(search, priced, options, monitor, offer, inner)
    priced = Priced(problem)
    return inner(priced.problem, options, monitor, lambda plan: offer(priced.restore(plan)))


def solve_timed(
    problem: Problem, options: Options, monitor: Monitor, offer: Offer, inner: Inner
) -> Ending:
    """``inner`` knows time and hard constraints."""
    stated = Stated(problem)
    if not counted_preferences(problem):
        return inner(stated.problem, options, monitor, offer)
    if options.optimal:
        raise UnsupportedError("optimal planning does not support preferences together with time")
    search = Hardening(stated, problem, options, monitor, inner)
    return _soften(search, None, options, monitor, offer, inner)


def _soften(
    search: Hardening,
    priced: Priced | None,
    options: Options,
    monitor: Monitor,
    offer: Offer,
    inner: Inner,
) -> Ending:
    try:
        ending = search.start()
        if search.best is None:
            return ending
        search.build(_FIRST_PLAN_SEARCHES * search.effort)
    finally:
        if search.best:
            offer(search.best.plan)
    if not options.anytime:
        return Ending.FINISHED
    search.on_better = offer
    while not search.is_perfect():
        started, best = search.spent, search.best
        while search.spent < started + _FIRST_PLAN_SEARCHES * search.effort:
            search.move()
        if search.best is best:
            search.effort *= 2
            if priced:
                ration = Ration(monitor, (search.spent - started) / 4)
                ended = ration.run(
                    inner, priced.problem, options, lambda plan: offer(priced.restore(plan))
                )
                if ended is Ending.PROVED:
                    return ended
    return Ending.FINISHED
