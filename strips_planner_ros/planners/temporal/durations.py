"""Durative actions with one lower and one upper bound on their duration."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from strips_planner_ros.model.formulas import (
    TRUE,
    And,
    Assignment,
    Atom,
    Comparison,
    Duration,
    Effect,
    Exists,
    Expression,
    Fluent,
    Forall,
    Formula,
    Not,
    Operation,
    Or,
    conjunction,
)
from strips_planner_ros.model.problem import Action, Problem
from strips_planner_ros.model.substitution import (
    Binding,
    changing_names,
    leaves,
    substitute,
)

#: Happenings that interfere lie this many seconds apart, which is what VAL expects.
SEPARATION = 0.001
#: Durations are rounded to so many decimals, unless the action reads its own.
DECIMALS = 4
_GRID = 10.0**DECIMALS
_FOREVER = 1e9
#: Where a duration has no upper bound, those that are tried lie within so many seconds.
_SAMPLED_RANGE = 1024.0


class Variant(NamedTuple):
    """Where ``action`` reads ``?duration``, the bounds are equal."""

    action: Action
    lower: Expression
    upper: Expression
    reads_duration: bool


def rounded(bound: float, upper: float) -> float:
    """A duration's bound as plans show it, which parts start and end if ``upper`` allows."""
    if math.isnan(bound):
        return bound
    if upper < SEPARATION:
        return upper
    return max(math.floor(bound * _GRID + 0.5) / _GRID, SEPARATION)


def upper_bounds(action: Action) -> list[Expression]:
    return [bound.right for bound in action.duration or () if bound.operator in ("=", "<=", "<")]


def instant_forms(problem: Problem) -> dict[str, Action]:
    """Under new names, the actions that may have to take no time, which voids their invariants."""
    changing = changing_names(problem.domain, problem.timed_changes)
    doubtful = changing | {
        fluent.function for fluent, value in problem.values.items() if value <= 0
    }
    forms = {}
    for name, action in problem.domain.actions.items():
        bounds = [bound for bound in upper_bounds(action) if not _is_positive(bound, doubtful)]
        if bounds and action.invariant != TRUE:
            is_instant = Or(tuple(Comparison("=", bound, 0.0) for bound in bounds))
            precondition = conjunction((action.precondition, is_instant))
            forms[f"#{name}"] = replace(action, precondition=precondition, invariant=TRUE)
    return forms


def _is_positive(expression: Expression, doubtful: set[str]) -> bool:
    if isinstance(expression, Operation):
        parts = expression.left, expression.right
        return expression.operator != "-" and all(_is_positive(part, doubtful) for part in parts)
    if isinstance(expression, Fluent):
        return expression.function not in doubtful
    return isinstance(expression, float | int) and expression > 0


def variants(action: Action, parts: int) -> Iterator[Variant]:
    """A duration that is both free and read is tried at the ends of so many equal ``parts``."""
    bounds = action.duration or ()
    reads = reads_duration(action)
    lowers = [bound.right for bound in bounds if bound.operator in ("=", ">=", ">")]
    uppers = upper_bounds(action)
    for lower, upper in product(lowers or [SEPARATION if reads else 0.0], uppers or [_FOREVER]):
        guards = [Comparison(">=", lower, other) for other in lowers if other != lower]
        guards += [Comparison("<=", upper, other) for other in uppers if other != upper]
        guards += [Comparison("<=", lower, upper)] if lower != upper and uppers else []
        guarded = replace(action, precondition=conjunction((action.precondition, *guards)))
        if lower == upper or not reads:
            yield Variant(guarded, lower, upper, reads)
            continue
        width = Operation("-", upper, lower) if uppers else _SAMPLED_RANGE
        for part in range(parts, -1, -1):
            length = Operation("+", lower, Operation("*", part / parts, width))
            yield Variant(guarded, length, length, reads)


def reads_duration(action: Action) -> bool:
    effects = action.effects + action.end_effects
    parts: list[Any] = [action.precondition, action.invariant, action.end_condition]
    parts += [part for e in effects for part in (e.condition, e.start_condition, e.invariant)]
    return any(map(_has_duration, parts + changes_in(effects)))


def _has_duration(item: Any) -> bool:
    match item:
        case Atom():
            return False
        case And(parts) | Or(parts):
            return any(map(_has_duration, parts))
        case Not(part) | Exists(_, part) | Forall(_, part) | Assignment(_, _, part):
            return _has_duration(part)
        case Comparison(_, left, right) | Operation(_, left, right):
            return _has_duration(left) or _has_duration(right)
    return isinstance(item, Duration)


def with_duration(action: Action, at_start: Expression, later: Expression | None = None) -> Action:
    """Put expressions in the place of ``?duration``."""
    first = {"?duration": at_start}
    rest = first if later is None else {"?duration": later}
    return replace(
        action,
        precondition=substitute(action.precondition, first),
        effects=_bound(action.effects, first),
        invariant=substitute(action.invariant, rest),
        end_condition=substitute(action.end_condition, rest),
        end_effects=_bound(action.end_effects, rest),
    )


def _bound(effects: Sequence[Effect], binding: Binding) -> tuple[Effect, ...]:
    return tuple(
        Effect(
            tuple(substitute(change, binding) for change in effect.changes),
            substitute(effect.condition, binding),
            effect.variables,
            substitute(effect.start_condition, binding),
            substitute(effect.invariant, binding),
        )
        for effect in effects
    )


def changes_in(effects: Sequence[Effect]) -> list[Any]:
    return [change for effect in effects for change in effect.changes]


def names_read(item: Formula | Expression) -> set[str]:
    return {leaf[0] for leaf, _ in leaves(item) if isinstance(leaf, tuple)}
