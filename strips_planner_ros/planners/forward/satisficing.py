"""Finds a first plan fast. One search starts, and others join it if the task resists."""

from collections.abc import Sequence
from dataclasses import replace

from strips_planner_ros.grounding.grounding import Grounding
from strips_planner_ros.grounding.mutexes import MOST_FACTS, Mutexes
from strips_planner_ros.model.formulas import TOTAL_TIME, Comparison, conjunction
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.substitution import leaves
from strips_planner_ros.planners.forward.anytime import improve
from strips_planner_ros.planners.forward.attempts import (
    Attempt,
    exhaustively,
    goal_by_goal,
    lazy_search,
    shorten,
    with_restarts,
)
from strips_planner_ros.planners.forward.portfolio import Contender, Portfolio
from strips_planner_ros.planners.forward.width_search import WidthSearch
from strips_planner_ros.planners.planner import Ending, Request
from strips_planner_ros.validation.validator import validate

#: The work for which the first search runs alone: a base, and so much for each rule.
_HEAD_START, _HEAD_START_BY_RULE = 2_000_000, 150
_LEADER_SHARE = 3.0
#: Pruning is tried with ever more work until it finishes, or needs more than this.
_MOST_PRUNING = 2_000_000_000
#: Where it disables this part of the operators, the searches start again.
_TELLING_PART = 0.05
_LEAST_SHORTENING = 200_000


def solve(request: Request) -> Ending:
    found = first_plan(request)
    if found is None:
        return Ending.PROVED
    if not request.options.anytime:
        return Ending.FINISHED
    ending = improve(request, *found)
    if request.task.may_gain or not request.grounding.usage.is_exact:
        _outbid(request, found[0])
    return ending


def _outbid(request: Request, operators: Sequence[int]) -> None:
    """Where a bound on the cost so far says nothing of the metric, make beating it a goal."""
    problem, monitor = request.grounding.problem, request.monitor
    if not problem.metric or (TOTAL_TIME, ()) in leaves(problem.metric.expression):
        return  # A goal cannot read the time.
    plan = Plan(tuple(request.grounding.steps(request.task, operators)))
    while (value := validate(problem, plan, monitor.budget).cost) is not None:
        beats = Comparison(
            ">" if problem.metric.maximize else "<", problem.metric.expression, value
        )
        grounding = Grounding(replace(problem, goal=conjunction((problem.goal, beats))), monitor)
        task = grounding.task(monitor)
        if task is None:
            return
        found = first_plan(replace(request, task=task, grounding=grounding, report=lambda _: None))
        if found is None:
            return
        plan = Plan(tuple(grounding.steps(task, found[0])))
        request.offer(plan)


def first_plan(request: Request) -> tuple[list[int], float] | None:
    """Report a plan, and return it with its cost. None proves that there is none."""
    with Portfolio(request.options.threads) as portfolio:
        winner = _race(portfolio, request)
    if trace := request.options.trace:
        trace(f"{winner.name} {'found no plan' if winner.plan is None else 'found a plan'}")
    if winner.plan is None:
        return None
    work = _LEAST_SHORTENING + int(portfolio.elapsed * _LEADER_SHARE)
    plan, cost = shorten(winner.plan, request.task, request.monitor, work)
    request.report(plan)
    return plan, cost


def _race(portfolio: Portfolio, request: Request) -> Contender:
    task = request.task
    head_start = _HEAD_START + _HEAD_START_BY_RULE * len(task.rules)
    _enter_contenders(portfolio, request, head_start)
    pruning = 2 * head_start if task.basic_count <= MOST_FACTS else _MOST_PRUNING
    while not (ended := portfolio.play_round()):
        # Pruning changes the task, so it runs between rounds.
        if pruning <= portfolio.elapsed and pruning < _MOST_PRUNING:
            mutexes = Mutexes()
            with request.monitor.metering(mutexes) as meter:
                disabled = mutexes.prune(task, pruning, meter)
            pruning = _MOST_PRUNING if meter.work <= pruning else 3 * pruning
            if trace := request.options.trace:
                trace(f"h² shows that {disabled} operators are part of no plan")
            if disabled > _TELLING_PART * task.operator_count:
                for contender in list(portfolio.contenders):
                    portfolio.drop(contender)
                _enter_contenders(portfolio, request, head_start)
    return ended[0]


def _enter_contenders(portfolio: Portfolio, request: Request, head_start: int) -> None:
    task, monitor = request.task, request.monitor
    delay = head_start if request.options.threads == 1 else 0

    # As generators, these build nothing until their first turn.
    def greedy() -> Attempt:
        search = lazy_search(with_landmarks=True, with_novelty=True, with_lookahead=True)
        return (yield from exhaustively(search, task, monitor))

    def agenda() -> Attempt:
        return (yield from goal_by_goal(lazy_search(with_lookahead=True), task, monitor))

    def width() -> Attempt:
        return (yield from exhaustively(WidthSearch(), task, monitor))

    def restarts() -> Attempt:
        search = lazy_search(
            with_landmarks=True, with_novelty=True, with_diversity=True, with_costs=True
        )
        return (yield from with_restarts(search, task, monitor))

    portfolio.add("greedy search", greedy(), _LEADER_SHARE)
    if len(task.goal) > 1:
        portfolio.add("goal-by-goal search", agenda(), 1.0, delay)
    portfolio.add("width search", width(), 2.0, 2 * delay)
    portfolio.add("search with restarts", restarts(), 1.0, 3 * delay)
