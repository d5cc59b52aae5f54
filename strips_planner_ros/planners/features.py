"""What a problem uses beyond typed STRIPS with negation, equality and action costs."""

from collections.abc import Iterator
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter

from strips_planner_ros.grounding.normal_form import negation_normal_form
from strips_planner_ros.grounding.usage import usage_of
from strips_planner_ros.model.formulas import (
    TRUE,
    And,
    Assignment,
    Atom,
    Comparison,
    Exists,
    Fluent,
    Forall,
    Formula,
    Or,
)
from strips_planner_ros.model.problem import Action, Domain, Problem
from strips_planner_ros.model.substitution import leaves
from strips_planner_ros.validation.changes import ADDITIVE


class Feature(StrEnum):
    DURATIVE_ACTIONS = "durative actions"
    TIMED_LITERALS = "timed initial literals"
    CONSTRAINTS = "trajectory constraints"
    PREFERENCES = "preferences"
    NUMBERS = "numeric fluents"
    RECURSION = "recursive derived predicates"
    DERIVED_PREDICATES = "derived predicates"
    CONDITIONAL_EFFECTS = "conditional effects"
    UNIVERSAL_EFFECTS = "universal effects"
    DISJUNCTIONS = "disjunctive conditions"
    UNIVERSAL_CONDITIONS = "universal conditions"
    EXISTENTIAL_CONDITIONS = "existential conditions"
    EXISTENTIAL_GOALS = "existential goals"


def features_of(problem: Problem) -> set[Feature]:
    """What it really uses, whatever its ``:requirements`` say."""
    domain, changing = problem.domain, usage_of(problem, ()).functions
    found = set(_of_formula(problem.goal, Feature.EXISTENTIAL_GOALS))
    for action in domain.actions.values():
        found.update(_of_action(action, changing))
    for axiom in domain.axioms:
        found.update((Feature.DERIVED_PREDICATES, *_of_formula(axiom.body)))
    for constraint in (*domain.constraints, *problem.constraints):
        found.add(Feature.PREFERENCES if constraint.preference else Feature.CONSTRAINTS)
    if problem.timed_changes:
        found.add(Feature.TIMED_LITERALS)
    if _is_recursive(domain):
        found.add(Feature.RECURSION)
    return found


def _of_action(action: Action, changing: frozenset[str]) -> Iterator[Feature]:
    if action.duration is not None:
        yield Feature.DURATIVE_ACTIONS
    if action.preferences:
        yield Feature.PREFERENCES
    yield from _of_formula(action.precondition)
    for effect in action.effects:
        if effect.variables:
            yield Feature.UNIVERSAL_EFFECTS
        if effect.condition != TRUE:
            yield Feature.CONDITIONAL_EFFECTS
            yield from _of_formula(effect.condition)
        if any(isinstance(c, Assignment) and not _is_cost(c, changing) for c in effect.changes):
            yield Feature.NUMBERS


def _is_cost(change: Assignment, changing: frozenset[str]) -> bool:
    read = {leaf.function for leaf, _ in leaves(change.value) if isinstance(leaf, Fluent)}
    return change.operator in ADDITIVE and read.isdisjoint(changing)


def _of_formula(
    formula: Formula, existential: Feature = Feature.EXISTENTIAL_CONDITIONS
) -> Iterator[Feature]:
    pending = [negation_normal_form(formula)]
    while pending:
        part = pending.pop()
        if isinstance(part, And | Or):
            pending += part.parts
        if isinstance(part, Exists | Forall):
            pending.append(part.body)
            yield existential if isinstance(part, Exists) else Feature.UNIVERSAL_CONDITIONS
        elif isinstance(part, Or):
            yield Feature.DISJUNCTIONS
        elif isinstance(part, Comparison):
            yield Feature.NUMBERS


def _is_recursive(domain: Domain) -> bool:
    needs = TopologicalSorter[str]()
    for axiom in domain.axioms:
        read = (leaf.predicate for leaf, _ in leaves(axiom.body) if isinstance(leaf, Atom))
        needs.add(axiom.predicate, *read)
    try:
        needs.prepare()
    except CycleError:
        return True
    return False
