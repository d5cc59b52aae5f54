"""Warnings about a model that is legal PDDL, but unlikely to mean what its author does."""

from collections.abc import Iterator
from itertools import islice

from strips_planner_ros.analysis.forgotten_deletes import forgotten_deletes
from strips_planner_ros.analysis.mentions import formulas_of, mentioned, warning
from strips_planner_ros.analysis.requirements import missing_requirements
from strips_planner_ros.model.errors import Diagnostic
from strips_planner_ros.model.formulas import (
    TOTAL_COST,
    Assignment,
    Atom,
    Fluent,
    Not,
    conjuncts,
)
from strips_planner_ros.model.problem import Action, Domain, Problem
from strips_planner_ros.model.substitution import changed_key, free_variables, substitute
from strips_planner_ros.validation.trajectory import all_bindings

_MOST_FLUENTS = 100_000


def modelling_warnings(domain: Domain, problem: Problem | None = None) -> list[Diagnostic]:
    """All that need no grounding. Some need the problem."""
    found = list(missing_requirements(domain))
    for action in domain.actions.values():
        found += (*_unused_parameters(action), *_contradictions(action))
    for name, added, kept in forgotten_deletes(domain, problem):
        message = f"'{name}' makes {added} true and leaves {kept} true, so both will hold at once"
        fix = f"add (not {kept}) to its effect"
        if added == kept:
            message = f"'{name}' adds {added}, which it needs and never deletes"
            fix = f"delete {added} while the action runs, or do not add it"
        found.append(warning(message, domain.actions[name].position, fix))
    read = mentioned(domain, problem)
    found += _idle_predicates(domain, problem, read)
    return [*found, *_uninitialised(problem, read)] if problem else found


def _changes(action: Action) -> list[Atom | Fluent]:
    return [
        changed_key(c) for effect in action.effects + action.end_effects for c in effect.changes
    ]


def _unused_parameters(action: Action) -> Iterator[Diagnostic]:
    used = {term for key in _changes(action) for term in key.arguments}
    used.update(name for formula in formulas_of(action) for name in free_variables(formula))
    for name, _ in action.parameters:
        if name not in used:
            message = f"'{action.name}' does not use its parameter {name}"
            yield warning(message, action.position, "remove it, or mention it where it is meant")


def _contradictions(action: Action) -> Iterator[Diagnostic]:
    for condition in (action.precondition, action.invariant, action.end_condition):
        parts = conjuncts(condition)
        for part in parts:
            if Not(part) in parts:
                message = f"'{action.name}' needs both {part} and {Not(part)}, so it never applies"
                yield warning(message, action.position, "remove or correct one of the two")


def _idle_predicates(
    domain: Domain, problem: Problem | None, read: set[str]
) -> Iterator[Diagnostic]:
    written = {key[0] for action in domain.actions.values() for key in _changes(action)}
    stated = {fact.predicate for fact in problem.facts} if problem else set()
    stated.update(
        changed_key(timed.change)[0] for timed in (problem.timed_changes if problem else ())
    )
    for name, signature in domain.predicates.items():
        is_set = name in written or name in stated or name in domain.derived
        if not is_set and name not in read:
            yield warning(f"'{name}' is never used", signature.position, "remove it")
        elif problem and not is_set:
            message = f"'{name}' is never true: no action sets it, and :init has none"
            fix = "state it in :init or in an effect, unless perception reports it"
            yield warning(message, signature.position, fix)
        elif problem and name not in read:
            message = f"'{name}' is set, but no condition or goal reads it"
            yield warning(message, signature.position, "remove it, or use it where it is meant")


def _uninitialised(problem: Problem, read: set[str]) -> Iterator[Diagnostic]:
    """A table such as distances may have gaps. What actions count up or down may not."""
    domain = problem.domain
    updates = [
        (change.fluent.function, change.operator)
        for action in domain.actions.values()
        for effect in action.effects + action.end_effects
        for change in effect.changes
        if isinstance(change, Assignment)
    ]
    updates += [(changed_key(timed.change)[0], "assign") for timed in problem.timed_changes]
    counted = {name for name, _ in updates}
    given = {fluent.function for fluent in problem.values}
    for name, signature in domain.functions.items():
        is_needed = name in counted or (name in read and name not in given)
        if is_needed and name != TOTAL_COST.function and (name, "assign") not in updates:
            pattern = Fluent(name, tuple(dict(signature.parameters)))
            cases = islice(all_bindings(problem, signature.parameters, {}), _MOST_FLUENTS)
            fluents = (substitute(pattern, case) for case in cases)
            is_typed = all(types != ("object",) for _, types in signature.parameters)
            missing = next((fluent for fluent in fluents if fluent not in problem.values), None)
            if missing and (is_typed or name not in given):
                message = f"{missing} has no value, so no action that uses it applies"
                yield warning(
                    message, signature.position, f"add (= {missing} 0) or the like to :init"
                )
