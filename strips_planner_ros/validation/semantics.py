"""The one evaluator of lifted formulas and effects, for the validator and the executive."""

import math
from collections.abc import Callable, Collection, Container, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from strips_planner_ros.model.arithmetic import UNDEFINED
from strips_planner_ros.model.formulas import (
    Atom,
    Effect,
    Expression,
    Fluent,
    Formula,
    Parameter,
)
from strips_planner_ros.model.plan import Step
from strips_planner_ros.model.problem import Action, Problem
from strips_planner_ros.model.substitution import Binding, changing_names, free_variables
from strips_planner_ros.validation.changes import Changes, assigned, compile_effects
from strips_planner_ros.validation.derivation import Derivation
from strips_planner_ros.validation.normal_form import normal_form
from strips_planner_ros.validation.queries import Compiler, Test
from strips_planner_ros.validation.store import Row, Store, TooMuchWorkError
from strips_planner_ros.validation.support import Support, Supporter
from strips_planner_ros.validation.terms import Env, compile_expression

__all__ = ["Changes", "State", "Support", "TooMuchWorkError", "bind", "fixed_names"]

T = TypeVar("T")

_MOST_COMPILED = 4096
_MOST_ROWS_AT_ONCE = 20_000


def bind(action: Action, step: Step) -> Env:
    """The step's object for each parameter, and its ``?duration``."""
    binding: Env = {p.name: name for p, name in zip(action.parameters, step.arguments, strict=True)}
    if step.duration is not None:
        binding["?duration"] = step.duration
    return binding


def fixed_names(problem: Problem) -> frozenset[str]:
    """The predicates and functions that no action, timed change or rule sets."""
    domain = problem.domain
    written = changing_names(domain, problem.timed_changes)
    return frozenset({*domain.predicates, *domain.functions} - written - domain.derived)


class State:
    """A state that changes in place. It starts as the problem's initial state.

    Given ``facts`` and ``values``, it shares them with their owner, who calls ``refresh`` after
    each change. Atoms in ``unknown`` and fluents without a value are neither true nor false.

    A formula is compiled when it is first met, and known again by its identity: it is quicker to
    pass a schema's formula and a binding than to substitute.
    """

    def __init__(
        self,
        problem: Problem,
        facts: set[Atom] | None = None,
        values: dict[Fluent, float] | None = None,
        unknown: Container[Atom] | None = None,
    ) -> None:
        self.problem = problem
        self.facts = set(problem.facts) if facts is None else facts
        self.values = dict(problem.values) if values is None else values
        self.store = Store(problem, self.facts, self.values, unknown)
        self.compiler = Compiler(self.store)
        self.compiler.derived = self.derivation = Derivation(self.compiler)
        self._compiled: dict[Hashable, tuple[object, Any]] = {}
        self._supporters: dict[frozenset[str], Supporter] = {}

    def _once(self, item: object, purpose: Hashable, compile_it: Callable[[], T]) -> T:
        key = id(item), purpose
        if key not in self._compiled:
            if len(self._compiled) >= _MOST_COMPILED:
                self._compiled.clear()
            self._compiled[key] = item, compile_it()  # While the item lives, its id is its own.
        compiled: T = self._compiled[key][1]
        return compiled

    @contextmanager
    def work_limit(self, candidates: int) -> Iterator[None]:
        """Inside, raise ``TooMuchWorkError`` once quantifiers have tried so many candidates."""
        self.store.work_left = candidates
        try:
            yield
        finally:
            self.store.work_left = math.inf

    def test(self, formula: Formula, negated: bool = False) -> Test:
        """A function of a binding, which it may write to: does the formula surely hold?"""
        return self._once(
            formula, negated, lambda: self.compiler.test(normal_form(formula, negated))
        )

    def holds(self, formula: Formula, binding: Binding | None = None) -> bool:
        return self.test(formula)(dict(binding or ()))

    def truth(self, formula: Formula, binding: Binding | None = None) -> bool | None:
        """None where it turns on what is unknown or undefined."""
        if self.holds(formula, binding):
            return True
        return False if self.test(formula, negated=True)(dict(binding or ())) else None

    def value(self, expression: Expression, binding: Binding | None = None) -> float:
        """NaN if it is undefined."""
        value = self._once(expression, "value", lambda: compile_expression(expression, self.values))
        return value(dict(binding or ()))

    def bindings(
        self,
        formula: Formula,
        variables: Sequence[Parameter] | None = None,
        binding: Binding | None = None,
        failing: bool = False,
        limit: float = math.inf,
    ) -> list[dict[str, str]]:
        """The values of ``variables`` for which it holds, or is ``failing`` to hold, sorted.

        By default the variables are the free ones that ``binding`` leaves open. The search stops
        when it has found ``limit`` of them.
        """
        env = dict(binding or ())
        if variables is None:
            variables = [Parameter(name) for name in free_variables(formula) if name not in env]
        names = [variable.name for variable in variables]
        rows = sorted(self._solutions(formula, tuple(variables), env, failing, limit))
        return [dict(zip(names, row, strict=True)) for row in self.store.paced(rows)]

    def failures(
        self, formula: Formula, variables: tuple[Parameter, ...], env: Env
    ) -> Iterator[Row]:
        """The values of ``variables`` for which it fails, sorted, and never many at once."""
        limit = _MOST_ROWS_AT_ONCE if len(variables) > 1 else math.inf
        rows = self._solutions(formula, variables, dict(env), True, limit)
        if len(rows) < limit:
            yield from sorted(rows)
            return
        name, types = variables[0]
        for first in sorted(self.store.members(types)):
            for rest in self.failures(formula, variables[1:], env | {name: first}):
                yield first, *rest

    def _solutions(
        self,
        formula: Formula,
        variables: tuple[Parameter, ...],
        env: Env,
        failing: bool,
        limit: float,
    ) -> Collection[Row]:
        solve = self._once(
            formula,
            (variables, failing, limit),
            lambda: self.compiler.solutions(
                normal_form(formula, failing), variables, not failing, limit
            ),
        )
        return solve(env)

    def support(
        self,
        formula: Formula,
        binding: Binding | None = None,
        fixed: frozenset[str] = frozenset(),
        failing: bool = False,
    ) -> Support | None:
        """Base literals and fluents that make it hold, or be ``failing`` to; None if it is not so.

        Those of the ``fixed`` predicates and functions are left out.
        """
        if fixed not in self._supporters:
            self._supporters[fixed] = Supporter(self.derivation, fixed)
        find = self._once(
            formula,
            (fixed, failing),
            lambda: self._supporters[fixed].compile(normal_form(formula, failing), not failing),
        )
        return find(dict(binding or ()))

    def changes(self, effects: tuple[Effect, ...], binding: Binding | None = None) -> Changes:
        """What the effects would do now. ``start_condition`` and ``invariant`` are not tested."""
        changes = Changes([], [], [])
        collect = self._once(effects, "changes", lambda: compile_effects(self.compiler, effects))
        collect(dict(binding or ()), changes)
        return changes

    def apply(self, changes: Changes) -> None:
        adds, deletes, assignments = changes
        self.facts.difference_update(deletes)
        self.facts.update(adds)
        values = self.values
        for change in assignments:
            assert isinstance(change.value, float | int)
            old = values.get(change.fluent, UNDEFINED)
            values[change.fluent] = assigned(change.operator, old, change.value)
        if self.store.tables or self.store.listeners:
            for atom in deletes + adds:
                self.store.refresh(atom)
            for change in assignments:
                self.store.refresh(change.fluent)

    def move_to(self, problem: Problem) -> bool:
        """Become the initial state of a problem with the same domain, objects and timetable."""
        old = self.problem
        same = (problem.objects, problem.timed_changes) == (old.objects, old.timed_changes)
        if not (same and problem.domain is old.domain):
            return False
        self.problem = self.store.problem = problem
        atoms, pairs = self.facts ^ problem.facts, self.values.items() ^ problem.values.items()
        self.facts ^= atoms
        self.values.clear()
        self.values.update(problem.values)
        for atom in atoms:
            self.refresh(atom)
        for fluent, _ in pairs:
            self.refresh(fluent)
        return True

    def refresh(self, key: Atom | Fluent) -> None:
        """Take note that the owner changed this atom or fluent, or whether it is known."""
        self.store.refresh(key)
