"""The fewest changes to the initial state that make a plan possible, each checked by planning."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from strips_planner_ros.analysis.reach import Reach
from strips_planner_ros.analysis.suspects import Habits, suspects
from strips_planner_ros.analysis.trials import Trials
from strips_planner_ros.model.formulas import Change
from strips_planner_ros.model.outcome import Status
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import changed
from strips_planner_ros.model.substitution import changed_key, leaves
from strips_planner_ros.planners.temporal.durations import names_read
from strips_planner_ros.validation.validator import validate

#: Changes of one predicate are tried so many at a time: more could overwhelm the grounding.
_BATCH = 64
#: Seconds for a trial. One that is undecided gets more in the next round.
_FIRST_SECONDS, _GROWTH = 0.05, 4
#: How many changes may each be needed before the next is of any use.
_DEEPEST = 4


class Remedy(NamedTuple):
    changes: list[Change]
    plan: Plan


def find_remedy(trials: Trials, reach: Reach) -> Remedy | None:
    """Raises ``BudgetSpentError``. To grant a goal outright is the last resort."""
    goals: set[object] = {leaf for leaf, _ in leaves(trials.problem.goal)}
    near, far = suspects(reach)
    honest = [change for change in near + far if changed_key(change) not in goals]
    granted = [change for change in near + far if changed_key(change) in goals]
    # A goal that actions need, and that has no rival, looks like a fact that was left out.
    habits, actions = Habits(reach.problem), reach.problem.domain.actions.values()
    needed = set().union(*(names_read(action.precondition) for action in actions))
    left_out = [c for c in granted if changed_key(c)[0] in needed and not habits.is_double(c)]
    return (
        _single(trials, honest)
        or _single(trials, left_out)
        or _several(trials, [change for change in near if changed_key(change) not in goals], goals)
        or _single(trials, granted)
        or _reduced(trials, honest + granted)
    )


def _single(trials: Trials, changes: list[Change]) -> Remedy | None:
    """Where a whole batch is no help, none of its changes is. Otherwise try each half."""
    batches, seconds = list(_batches(changes)), _FIRST_SECONDS
    while batches:
        undecided: list[list[Change]] = []
        for batch in batches:
            trials.forget()
            pending = [batch]
            while pending:
                outcome = trials.having(part := pending.pop(), seconds)
                if outcome.plan and len(part) == 1:
                    return Remedy(part, outcome.plan)
                if outcome.plan:
                    pending += part[len(part) // 2 :], part[: len(part) // 2]
                elif outcome.status is Status.OUT_OF_TIME:
                    middle = (len(part) + 1) // 2
                    undecided += filter(None, (part[:middle], part[middle:]))
        batches, seconds = undecided, seconds * _GROWTH
    return None


def _batches(changes: list[Change]) -> Iterator[list[Change]]:
    for _, group in groupby(changes, lambda change: (changed_key(change)[0], type(change))):
        alike = list(group)
        yield from (alike[at : at + _BATCH] for at in range(0, len(alike), _BATCH))


def _several(trials: Trials, changes: list[Change], goals: set[object]) -> Remedy | None:
    """Grant all that is lacking, then all that is lacking after that, until there is a plan."""
    for _ in range(_DEEPEST):
        if remedy := _reduced(trials, changes):
            return remedy
        reach = Reach(changed(trials.problem, changes), trials.budget)
        if not (more := [c for c in suspects(reach)[0] if changed_key(c) not in goals]):
            break
        changes = changes + more
    return None


def _reduced(trials: Trials, changes: Sequence[Change]) -> Remedy | None:
    """Drop the least likely changes first, ever fewer at a time, while a plan remains."""
    trials.forget()
    kept = list(changes)
    if not kept or not (plan := trials.having(kept, 20 * _FIRST_SECONDS).plan):
        return None
    size = len(kept)
    while size > 0:
        for end in range(len(kept), 0, -size):
            fewer = kept[: max(end - size, 0)] + kept[end:]
            if validate(changed(trials.problem, fewer), plan, trials.budget).valid:
                kept = fewer
            elif other := trials.having(fewer, 4 * _FIRST_SECONDS).plan:
                kept, plan = fewer, other
        size //= 2
    return Remedy(kept, plan)
