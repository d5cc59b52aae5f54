"""Putting objects in the place of variables, and finding what a formula mentions."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from strips_planner_ros.model.formulas import (
    And,
    Assignment,
    Atom,
    Change,
    Comparison,
    Delete,
    Duration,
    Equals,
    Exists,
    Expression,
    Fluent,
    Forall,
    Formula,
    IsViolated,
    Not,
    Operation,
    Or,
    Parameter,
)
from strips_planner_ros.model.problem import Domain, Problem, TimedChange

Binding = Mapping[str, Any]
"""The object of each variable, and the number of ``?duration``."""

T = TypeVar("T", bound=Formula | Expression | Change)


def substitute(item: T, binding: Binding) -> T:
    """Variables that are quantified inside ``item`` stay as they are."""
    result: T = _substitute(item, binding)
    return result


def _substitute(item: Any, binding: Binding) -> Any:
    match item:
        case Atom(name, terms) | Fluent(name, terms):
            return type(item)(name, tuple(map(binding.get, terms, terms)))
        case Equals(left, right):
            return Equals(binding.get(left, left), binding.get(right, right))
        case Not(part) | Delete(part):
            return type(item)(_substitute(part, binding))
        case And(parts) | Or(parts):
            return type(item)(tuple([_substitute(part, binding) for part in parts]))
        case Exists(variables, body) | Forall(variables, body):
            free = {name: binding[name] for name in binding.keys() - dict(variables).keys()}
            return type(item)(variables, _substitute(body, free))
        case Comparison(op, left, right) | Operation(op, left, right) | Assignment(op, left, right):
            return type(item)(op, _substitute(left, binding), _substitute(right, binding))
        case Duration():
            return binding.get("?duration", item)
    return item


def leaves(
    item: Formula | Expression, variables: tuple[Parameter, ...] = ()
) -> Iterator[tuple[Atom | Fluent | Equals, tuple[Parameter, ...]]]:
    """Each atom, fluent and equality, with the variables that are quantified around it."""
    if isinstance(item, Atom | Fluent | Equals):
        yield item, variables
    elif isinstance(item, Not):
        yield from leaves(item.part, variables)
    elif isinstance(item, And | Or):
        for part in item.parts:
            yield from leaves(part, variables)
    elif isinstance(item, Exists | Forall):
        yield from leaves(item.body, variables + item.variables)
    elif isinstance(item, Comparison | Operation):
        yield from leaves(item.left, variables)
        yield from leaves(item.right, variables)


def free_variables(item: Formula | Expression) -> tuple[str, ...]:
    """In the order in which they first occur."""
    found: dict[str, None] = {}
    for leaf, quantified in leaves(item):
        for term in (leaf.left, leaf.right) if isinstance(leaf, Equals) else leaf.arguments:
            if term[0] == "?" and not (quantified and any(term == v.name for v in quantified)):
                found[term] = None
    return tuple(found)


def changed_key(change: Change) -> Atom | Fluent:
    """The atom or the fluent that a change writes."""
    if isinstance(change, Assignment):
        return change.fluent
    return change.atom if isinstance(change, Delete) else change


def all_changes(domain: Domain) -> Iterator[Change]:
    for action in domain.actions.values():
        for effect in action.effects + action.end_effects:
            yield from effect.changes


def changing_names(domain: Domain, timed_changes: Iterable[TimedChange] = ()) -> set[str]:
    """The predicates and functions that an action or one of the timed changes writes."""
    changes = *all_changes(domain), *(timed.change for timed in timed_changes)
    return {changed_key(change)[0] for change in changes}


def counted_preferences(problem: Problem) -> set[str]:
    """The names of those that the metric reads."""
    names, pending = set(), [problem.metric.expression] if problem.metric else []
    while pending:
        expression = pending.pop()
        if isinstance(expression, IsViolated):
            names.add(expression.preference)
        elif isinstance(expression, Operation):
            pending += expression.left, expression.right
    return names
