"""Effects, compiled to functions that list the ground changes they make."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from strips_planner_ros.model.arithmetic import quotient, stored
from strips_planner_ros.model.formulas import TRUE, Assignment, Atom, Delete, Effect, Fluent
from strips_planner_ros.validation.normal_form import normal_form
from strips_planner_ros.validation.queries import Compiler, Test
from strips_planner_ros.validation.terms import Env, compile_expression, compile_terms

ADDITIVE = ("increase", "decrease")

_new = tuple.__new__  # Atom(...) would run Python code for each.


class Changes(NamedTuple):
    """All is ground, and each assignment's value is a number. Deletes go before adds."""

    adds: list[Atom]
    deletes: list[Atom]
    assignments: list[Assignment]


Collector = Callable[[Env, Changes], None]


def assigned(operator: str, old: float, amount: float) -> float:
    if operator == "increase":
        return stored(old + amount)
    if operator == "decrease":
        return stored(old - amount)
    if operator == "assign":
        return stored(amount)
    return stored(old * amount if operator == "scale-up" else quotient(old, amount))


def compile_effects(compiler: Compiler, effects: Iterable[Effect]) -> Collector:
    """Only ``condition`` is tested: what held earlier in a durative action is for the caller."""
    collectors = [_compile_effect(compiler, effect) for effect in effects]

    def collect_all(env: Env, changes: Changes) -> None:
        for collect in collectors:
            collect(env, changes)

    return collectors[0] if len(collectors) == 1 else collect_all


def _compile_effect(compiler: Compiler, effect: Effect) -> Collector:
    if not effect.variables and effect.condition == TRUE:
        return _compile_changes(compiler, effect)
    condition = normal_form(effect.condition)
    collect: Collector | None = None
    if effect.variables:
        cases = compiler.solutions(condition, effect.variables)
    else:
        test: Test = compiler.test(condition)
        cases = lambda env: ((),) if test(env) else ()  # noqa: E731
    names = [variable.name for variable in effect.variables]

    def collect_cases(env: Env, changes: Changes) -> None:
        nonlocal collect
        rows = sorted(cases(env))
        for row in compiler.store.paced(rows) if effect.variables else rows:
            collect = collect or _compile_changes(compiler, effect)
            env.update(zip(names, row, strict=True))
            collect(env, changes)

    return collect_cases


def _compile_changes(compiler: Compiler, effect: Effect) -> Collector:
    adds, deletes, assignments = [], [], []
    for change in effect.changes:
        if isinstance(change, Atom):
            adds.append((change.predicate, compile_terms(change.arguments)))
        elif isinstance(change, Delete):
            deletes.append((change.atom.predicate, compile_terms(change.atom.arguments)))
        else:
            function, terms = change.fluent
            amount = compile_expression(change.value, compiler.store.values)
            assignments.append((change.operator, function, compile_terms(terms), amount))

    def collect(env: Env, changes: Changes) -> None:
        added, deleted, updated = changes
        for name, row in adds:
            added.append(_new(Atom, (name, row(env))))
        for name, row in deletes:
            deleted.append(_new(Atom, (name, row(env))))
        for operator, name, row, amount in assignments:
            updated.append(Assignment(operator, _new(Fluent, (name, row(env))), amount(env)))

    return collect
