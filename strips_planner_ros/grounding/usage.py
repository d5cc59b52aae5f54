"""What a problem changes, reads and pays for, from its schemas alone."""

from collections.abc import Iterable
from dataclasses import dataclass

from strips_planner_ros.model.formulas import (
    TOTAL_TIME,
    Assignment,
    Expression,
    Fluent,
    Operation,
)
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.model.substitution import all_changes, changing_names
from strips_planner_ros.validation.changes import ADDITIVE

#: A weight for each fluent, and the constant term under ``None``.
LinearForm = dict[Fluent | None, float]


@dataclass(frozen=True, slots=True)
class Usage:
    """A step costs ``step_cost``, plus each change to a fluent times its weight.

    If ``is_exact``, a plan's metric differs from the sum of those costs only by a constant.
    """

    predicates: frozenset[str]
    functions: frozenset[str]
    #: The functions that are not only increased and decreased.
    overwritten: frozenset[str]
    weights: dict[Fluent, float]
    step_cost: float
    is_exact: bool


def usage_of(problem: Problem, changing: Iterable[str]) -> Usage:
    domain = problem.domain
    written = {*changing, *changing_names(domain)}
    predicates = (written & domain.predicates.keys()) | domain.derived
    functions = written & domain.functions.keys()
    overwritten = {
        change.fluent.function
        for change in all_changes(domain)
        if isinstance(change, Assignment) and change.operator not in ADDITIVE
    }
    form: LinearForm | None = {TOTAL_TIME: 1.0}
    if metric := problem.metric:
        form = _linear(metric.expression, problem, functions)
        form = form and _scaled(form, -1.0 if metric.maximize else 1.0)
    terms = {fluent: weight for fluent, weight in (form or {}).items() if fluent}
    step_cost = terms.pop(TOTAL_TIME, 0.0)
    weights = {f: weight for f, weight in terms.items() if f.function not in overwritten}
    is_exact = form is not None and len(weights) == len(terms)
    if not (is_exact or weights or step_cost):
        step_cost = 1.0
    return Usage(
        frozenset(predicates),
        frozenset(functions),
        frozenset(overwritten),
        weights,
        step_cost,
        is_exact,
    )


def _scaled(form: LinearForm, factor: float) -> LinearForm:
    return {fluent: weight * factor for fluent, weight in form.items()}


def _linear(expression: Expression, problem: Problem, changing: set[str]) -> LinearForm | None:
    match expression:
        case float() | int():
            return {None: expression}
        case Fluent(function) if function in changing or expression == TOTAL_TIME:
            return {expression: 1.0}
        case Fluent() if expression in problem.values:
            return {None: problem.values[expression]}
        case Operation(operator):
            left = _linear(expression.left, problem, changing)
            right = _linear(expression.right, problem, changing)
            return left and right and _combined(operator, left, right)
    return None


def _combined(operator: str, left: LinearForm, right: LinearForm) -> LinearForm | None:
    if operator in "+-":
        for fluent, weight in right.items():
            left[fluent] = left.get(fluent, 0.0) + (weight if operator == "+" else -weight)
        return left
    if right.keys() == {None} and (operator == "*" or right[None]):
        return _scaled(left, right[None] if operator == "*" else 1 / right[None])
    return _scaled(right, left[None]) if operator == "*" and left.keys() == {None} else None
