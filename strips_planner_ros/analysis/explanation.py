"""Why there is no plan, and what would make one possible."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise
from threading import Event

from strips_planner_ros.analysis.reach import Reach
from strips_planner_ros.analysis.reasons import Gift, gifts
from strips_planner_ros.analysis.remedies import Remedy, find_remedy
from strips_planner_ros.analysis.trials import Trials
from strips_planner_ros.model.budget import Budget, BudgetSpentError
from strips_planner_ros.model.formulas import And, Formula, conjuncts
from strips_planner_ros.model.outcome import Status
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem, changed
from strips_planner_ros.model.substitution import changed_key
from strips_planner_ros.pddl.printer import print_change
from strips_planner_ros.planners.engine import warm_up

DEFAULT_TIME_LIMIT = 10.0
#: For the short form that follows a failure, which must not keep anybody waiting.
BRIEF_TIME_LIMIT = 1.0
#: The shares of the time limit for the task itself, and for a trial of some of its goals.
_TASK_SHARE, _GOALS_SHARE = 0.25, 0.02
_MOST_PAIRS = 200


@dataclass
class Explanation:
    """``status`` is the task's own. ``plan`` is for the task, or for it with the ``changes``."""

    status: Status
    #: The goals that nothing can reach, or else a smallest set that cannot hold together.
    unreachable: list[str] = field(default_factory=list)
    conflict: list[str] = field(default_factory=list)
    #: From a goal down to a fact that is absent.
    chain: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    plan: Plan | None = None
    finished: bool = False

    def lines(self) -> Iterator[str]:
        if self.status is Status.SOLVED:
            yield "there is a plan"
        elif self.unreachable:
            more = len(self.unreachable) - 1
            yield f"nothing can reach {self.unreachable[0]}" + (
                f", nor {more} more" if more else ""
            )
        elif len(self.conflict) > 1:
            yield f"these goals cannot hold together: {' '.join(self.conflict)}"
        elif self.conflict:
            yield f"every way to {self.conflict[0]} uses up or misses something that it needs"
        elif self.status is not Status.UNSOLVABLE:
            yield f"no plan was found ({self.status}), though there may be one"
        elif self.finished:
            yield "the constraints rule out every plan"
        yield from (f"  {link}" for link in self.chain)
        if self.changes and self.plan:
            count = len(self.plan.steps)
            yield f"if {' and '.join(self.changes)} held, {count} step{'s' * (count != 1)} would do"
        elif self.finished and self.status is not Status.SOLVED:
            yield "no change to the initial state was found that would help"
        if not self.finished:
            yield "the explanation is not finished: its time ran out"

    def brief(self) -> str:
        return "; ".join(line for line in self.lines() if not line.startswith(" "))

    def __str__(self) -> str:
        return "\n".join(self.lines())


def explain(
    problem: Problem,
    time_limit: float = DEFAULT_TIME_LIMIT,
    cancel: Event | None = None,
    is_unsolvable: bool = False,
    memory_limit: float | None = None,
) -> Explanation:
    """What it has found when the time is up is kept. ``is_unsolvable`` spares it that proof."""
    warm_up(planner="forward", problem=problem)
    trials = Trials(problem, Budget(time_limit, memory_limit, cancel))
    explanation = Explanation(Status.UNSOLVABLE if is_unsolvable else Status.OUT_OF_TIME)
    with suppress(BudgetSpentError):
        if not is_unsolvable:
            outcome = trials.run(problem, _TASK_SHARE * time_limit)
            explanation = Explanation(outcome.status, plan=outcome.plan)
        if explanation.plan is None:
            reach, goals = Reach(problem, trials.budget), conjuncts(problem.goal)
            lost = [goal for goal in goals if not reach.state.holds(reach.relaxed(goal))]
            explanation.unreachable = list(map(str, lost))
            if not lost and explanation.status is Status.UNSOLVABLE:
                conflict = _conflict(trials, goals, _GOALS_SHARE * time_limit)
                explanation.conflict = list(map(str, conflict))
            if remedy := find_remedy(trials, reach):
                explanation.changes = list(map(print_change, remedy.changes))
                explanation.plan = remedy.plan
                explanation.chain = _chain(reach, problem, remedy) if lost else []
        explanation.finished = True
    return explanation


def _conflict(trials: Trials, goals: tuple[Formula, ...], seconds: float) -> tuple[Formula, ...]:
    """Single goals and pairs come first. A larger set is one from which no goal can be spared."""

    def is_impossible(some: tuple[Formula, ...]) -> bool:
        outcome = trials.run(replace(trials.problem, goal=And(some)), seconds)
        return outcome.status is Status.UNSOLVABLE

    for size in range(3 if len(goals) ** 2 < 2 * _MOST_PAIRS else 2):
        for some in filter(is_impossible, combinations(goals, size)):
            return some
    for goal in goals:
        if is_impossible(fewer := tuple(other for other in goals if other != goal)):
            goals = fewer
    return goals


def _chain(reach: Reach, problem: Problem, remedy: Remedy) -> list[str]:
    """Follow the remedy's plan back from the goal, through what is out of reach without it."""
    absent = set(map(changed_key, remedy.changes))
    links: dict[int | None, list[Gift]] = {}
    for gift in gifts(changed(problem, remedy.changes), remedy.plan, with_static=True):
        if gift.atom in absent or (gift.truth and gift.atom not in reach.atoms):
            links.setdefault(gift.taker, []).append(gift)
    paths, seen = [[gift] for gift in links.get(None, ())], set[int | None]()
    for path in paths:
        if path[-1].giver is None:
            steps = remedy.plan.steps
            needs = [
                f"{gift.literal} comes from {steps[gift.giver].name}, which needs {need.literal}"
                for gift, need in pairwise(path)
                if gift.giver is not None
            ]
            return [*needs, f"{path[-1].literal} does not hold, and nothing brings it about"]
        if path[-1].giver not in seen:
            seen.add(path[-1].giver)
            paths += ([*path, gift] for gift in links.get(path[-1].giver, ()))
    return []
