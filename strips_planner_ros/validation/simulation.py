"""Runs a plan, an instant at a time, and stops at the first thing that is wrong."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import contains
from typing import NoReturn

from strips_planner_ros.model.arithmetic import UNDEFINED
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import (
    TRUE,
    Assignment,
    Atom,
    Delete,
    Effect,
    Formula,
    Parameter,
    conjunction,
    conjuncts,
)
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Constraint, Problem
from strips_planner_ros.model.substitution import counted_preferences, substitute
from strips_planner_ros.validation import blame
from strips_planner_ros.validation.changes import ADDITIVE, Changes, assigned
from strips_planner_ros.validation.happenings import Happening, instants
from strips_planner_ros.validation.interference import find_interference
from strips_planner_ros.validation.mentions import Key, Mentions
from strips_planner_ros.validation.schemas import Schema, Snap
from strips_planner_ros.validation.semantics import State, Support, fixed_names
from strips_planner_ros.validation.store import Allowance
from strips_planner_ros.validation.support import is_fixed
from strips_planner_ros.validation.terms import Env
from strips_planner_ros.validation.trajectory import Trajectory

DURATION_TOLERANCE = 0.001
"""Planners print three decimals, so a duration may miss its bounds by this much."""
_INSTANT_WORK = 10


class InvalidPlanError(Exception):
    def __init__(self, reason: str, step: int | None) -> None:
        super().__init__(reason)
        self.step = step


@dataclass(eq=False, slots=True)
class Running:
    """A step between its start and its end.

    ``armed`` are the delayed effects whose conditions have held so far, each with its binding,
    and ``violated`` the bindings that have failed each of the action's preferences.
    """

    index: int
    schema: Schema
    env: Env
    keys: list[Key] = field(default_factory=list)
    armed: list[tuple[Effect, tuple[Effect, ...], Env]] = field(default_factory=list)
    violated: list[set[tuple[str, ...]]] = field(default_factory=list)


class Simulation:
    """A subclass can watch, through ``on_happening`` and ``on_state``.

    It takes over what an ``earlier`` one of the same world has compiled, which is then spent.
    Unless it ``counts_all``, it skips the preferences that the metric does not read.
    """

    def __init__(
        self,
        problem: Problem,
        plan: Plan,
        earlier: "Simulation | None" = None,
        budget: Budget | None = None,
        counts_all: bool = True,
    ) -> None:
        self.problem = problem
        self.plan = plan
        self._schemas: dict[str, Schema] = {}
        if earlier and earlier.state.move_to(problem):
            self.state: State = earlier.state
            self._schemas = earlier._schemas
        else:
            self.state = State(problem)
        self.state.store.allowance = Allowance(budget) if budget else None
        self._counted = None if counts_all else {None, *counted_preferences(problem)}
        self.violations: Counter[str] = Counter()
        self.running: dict[int, Running] = {}
        self.time = 0.0
        self.makespan = 0.0
        self.is_timed = bool(plan.steps) and plan.steps[0].start is not None
        has_constraints = problem.constraints or problem.domain.constraints
        self.trajectory = (
            Trajectory(self.state, self.fixed, self._matters) if has_constraints else None
        )
        self._fixed_parts: dict[Formula, Formula] = {}
        self._invariants: dict[str, Mentions] = {}
        self._watchers: dict[Key, dict[Running, None]] = defaultdict(dict)
        self._restless: dict[Running, None] = {}
        self._started: list[Running] = []

    @cached_property
    def fixed(self) -> frozenset[str]:
        return fixed_names(self.problem)

    def _matters(self, constraint: Constraint) -> bool:
        return self._counted is None or constraint.preference in self._counted

    def on_happening(
        self, happening: Happening, step: Running | None, snap: Snap | None, changes: Changes
    ) -> None:
        """Its conditions hold, and the state is still the one before its instant."""

    def on_state(self, changes: Changes) -> None:
        """All the changes of an instant have been made."""

    def run(self) -> None:
        """Raises ``InvalidPlanError`` or ``BudgetSpentError``."""
        self._follow_constraints(None, None)
        for instant in self.state.store.paced(instants(self.problem, self.plan), _INSTANT_WORK):
            self._happen(instant)
        if not self.state.holds(self.problem.goal):
            self._fail(None, f"the goal {blame.failure(self.state, self.problem.goal, {})}")
        if self.trajectory:
            if unmet := self.trajectory.finish():
                self._fail(None, blame.ground_modality(self.state, *unmet))
            self.violations += self.trajectory.violations

    def _fail(self, index: int | None, reason: str) -> NoReturn:
        at = f" at time {blame.number(self.time)}" if self.is_timed else ""
        if index is not None:
            reason = (
                f"step {index + 1}, {self.plan.steps[index].name},{at}".rstrip(",") + f": {reason}"
            )
        raise InvalidPlanError(reason, index)

    def _happen(self, instant: list[Happening]) -> None:
        self.time = instant[0].time
        if len(instant) == 1:
            changes = self._prepare(instant[0])[2]
        else:
            changes = self._prepare_together(instant)
        self.state.apply(changes)
        if self.running or self.trajectory:
            changed = [*changes.adds, *changes.deletes, *(a.fluent for a in changes.assignments)]
            self._check_invariants(changed)
            self._follow_constraints(changed, instant[-1])
        self.on_state(changes)

    def _prepare(self, happening: Happening) -> tuple[Running | None, Snap | None, Changes]:
        """Check the conditions, and work out the changes without making them."""
        _, kind, index = happening
        changes = Changes([], [], [])
        if kind == "timed":
            self._collect_timed(index, changes)
            self.on_happening(happening, None, None, changes)
            return None, None, changes
        self.makespan = self.time
        step = self._bind(index) if kind == "start" else self._stop(index)
        schema, env = step.schema, step.env
        snap = schema.start if kind == "start" else schema.end
        if not snap.test(env):
            self._fail(index, f"the {snap.label} {blame.failure(self.state, snap.condition, env)}")
        snap.collect(env, changes)
        if schema.wishes:
            self._count_wishes(step, f"at {kind}")
        if kind == "end":
            for _, effects, binding in step.armed:
                _merge(changes, self.state.changes(effects, binding))
        elif schema.action.duration is not None:
            self._start(step)
        if changes.assignments:
            self._check_assignments(index, changes.assignments)
        self.on_happening(happening, step, snap, changes)
        return step, snap, changes

    def _collect_timed(self, index: int, changes: Changes) -> None:
        change = self.problem.timed_changes[index].change
        if isinstance(change, Atom):
            changes.adds.append(change)
        elif isinstance(change, Delete):
            changes.deletes.append(change.atom)
        else:
            changes.assignments.append(change)

    def _bind(self, index: int) -> Running:
        name, arguments, _, _ = self.plan.steps[index]
        schema = self._schemas.get(name)
        if schema is None:
            if name not in self.problem.domain.actions:
                self._fail(index, "the domain has no such action")
            schema = self._schemas[name] = Schema(self.state, self.problem.domain.actions[name])
        if len(arguments) != len(schema.names):
            self._fail(index, f"'{name}' takes {len(schema.names)} arguments")
        if not all(map(contains, schema.members, arguments)):
            for parameter, members, argument in zip(
                schema.action.parameters, schema.members, arguments, strict=True
            ):
                if argument not in members:
                    self._fail(index, f"'{argument}' is not of type {' or '.join(parameter.types)}")
        step = Running(index, schema, dict(zip(schema.names, arguments, strict=False)))
        if schema.action.duration is not None:
            self._check_duration(step)
        return step

    def _start(self, step: Running) -> None:
        action, env = step.schema.action, step.env
        for effect, effects in step.schema.delayed:
            cases = self.state.bindings(effect.start_condition, effect.variables, env)
            step.armed += [(effect, effects, env | case) for case in cases]
        if action.invariant != TRUE:
            if action.name not in self._invariants:
                invariant = [(action.invariant, ())]
                self._invariants[action.name] = Mentions(self.state.store, self.fixed, invariant)
            step.keys = self._invariants[action.name].keys(env)
            for key in step.keys:
                self._watchers[key][step] = None
            self._started.append(step)
            if self._invariants[action.name].derived:
                self._restless[step] = None
        if step.armed or step.schema.wishes:
            self._restless[step] = None
        self.running[step.index] = step

    def _check_duration(self, step: Running) -> None:
        _, _, start, duration = self.plan.steps[step.index]
        if start is None or duration is None or not duration >= 0:
            self._fail(step.index, "a durative action needs a start time and a duration")
        step.env["?duration"] = duration
        for bound in step.schema.action.duration or ():
            gap = duration - self.state.value(bound.right, step.env)
            too_long = gap > DURATION_TOLERANCE and bound.operator[0] != ">"
            too_short = gap < -DURATION_TOLERANCE and bound.operator[0] != "<"
            if too_long or too_short or math.isnan(gap):
                limit = substitute(bound.right, step.env)
                self._fail(
                    step.index,
                    f"the duration is {blame.number(duration)} but must be {bound.operator} "
                    f"{blame.number(duration - gap)}{blame.values_in(self.state, limit)}",
                )

    def _stop(self, index: int) -> Running:
        step = self.running.pop(index)
        self._restless.pop(step, None)
        for key in step.keys:
            self._watchers[key].pop(step, None)
        return step

    def _count_wishes(self, step: Running, when: str) -> None:
        step.violated = step.violated or [set() for _ in step.schema.wishes]
        for (preference, asked), violated in zip(step.schema.wishes, step.violated, strict=True):
            if preference.preference and self._matters(preference):
                for row in self.state.failures(asked[when], preference.variables, step.env):
                    self.violations[preference.preference] += row not in violated
                    if step.schema.action.duration is not None:
                        violated.add(row)

    def _check_assignments(self, index: int, assignments: list[Assignment]) -> None:
        first: dict[Key, Assignment] = {}
        for change in assignments:
            old = self.state.values.get(change.fluent, UNDEFINED)
            assert isinstance(change.value, float | int)
            if math.isnan(assigned(change.operator, old, change.value)):
                needs_old = change.operator != "assign" and math.isnan(old)
                cause = "it has no value" if needs_old else "the result is undefined"
                self._fail(index, f"cannot {change.operator} {change.fluent}: {cause}")
            other = first.setdefault(change.fluent, change)
            if other is not change and not _commute(other, change):
                self._fail(index, f"the effects {other} and {change} conflict")

    def _prepare_together(self, instant: list[Happening]) -> Changes:
        """The timed changes of an instant count as one happening."""
        timed, merged = Changes([], [], []), Changes([], [], [])
        indexes: list[int | None] = [None]
        reads: list[Iterable[Key]] = [()]
        changes = [timed]
        for happening in self.state.store.paced(instant, _INSTANT_WORK):
            step, snap, own = self._prepare(happening)
            _merge(merged, own)
            if step is None or snap is None:
                _merge(timed, own)
            else:
                indexes.append(step.index)
                reads.append(self._reads(snap, step.env))
                changes.append(own)
        if clash := find_interference(reads, changes):
            first, second, key = indexes[clash[0]], indexes[clash[1]], clash[2]
            other = "a timed change"
            if first is not None:
                other = f"step {first + 1}, {self.plan.steps[first].name},"
            self._fail(second, f"it interferes with {other} at the same instant, over {key}")
        return merged

    def mentions(self, snap: Snap) -> Mentions:
        if snap.mentions is None:
            items = [*snap.conditions, *snap.expressions]
            snap.mentions = Mentions(self.state.store, self.fixed, items)
        return snap.mentions

    def _reads(self, snap: Snap, env: Env) -> list[Key]:
        """What no other happening of the same instant may write."""
        keys = self.mentions(snap).keys(env)
        if self.mentions(snap).derived:
            for formula, variables in snap.conditions:
                for case in self.cases(formula, variables, env):
                    keys += chain(*self.deciding(formula, case, self.fixed))
        return keys

    def cases(self, formula: Formula, variables: tuple[Parameter, ...], env: Env) -> list[Env]:
        """The bindings of ``variables`` that the formula's fixed conjuncts do not rule out."""
        if not variables:
            return [env]
        if formula not in self._fixed_parts:
            parts = [part for part in conjuncts(formula) if is_fixed(part, self.fixed)]
            self._fixed_parts[formula] = conjunction(parts)
        return [
            env | case for case in self.state.bindings(self._fixed_parts[formula], variables, env)
        ]

    def deciding(self, formula: Formula, env: Env, fixed: frozenset[str]) -> Support:
        """What makes the formula hold now, or fail."""
        support = self.state.support(formula, env, fixed)
        return support or self.state.support(formula, env, fixed, failing=True) or Support()

    def _check_invariants(self, changed: Iterable[Key]) -> None:
        watchers = self._watchers
        woken = [step for key in changed if key in watchers for step in watchers[key]]
        for step in self.state.store.paced(
            dict.fromkeys([*self._started, *self._restless, *woken])
        ):
            if step.index not in self.running:
                continue
            invariant = step.schema.action.invariant
            if not self.state.test(invariant)(step.env):
                reason = blame.failure(self.state, invariant, step.env)
                self._fail(step.index, f"the over all condition {reason}")
            if step.armed:
                step.armed = [a for a in step.armed if self.state.holds(a[0].invariant, a[2])]
            if step.schema.wishes:
                self._count_wishes(step, "over all")
        self._started.clear()

    def _follow_constraints(self, changed: Iterable[Key] | None, cause: Happening | None) -> None:
        if self.trajectory and (broken := self.trajectory.advance(self.time, changed)):
            reason = blame.ground_modality(self.state, broken.modality, broken.binding)
            if cause is None or cause.kind == "timed":
                self._fail(None, f"at time {blame.number(self.time)}: {reason}")
            self._fail(cause.index, reason)


def _merge(changes: Changes, more: Changes) -> None:
    changes.adds.extend(more.adds)
    changes.deletes.extend(more.deletes)
    changes.assignments.extend(more.assignments)


def _commute(first: Assignment, second: Assignment) -> bool:
    if first.operator in ADDITIVE and second.operator in ADDITIVE:
        return True
    return first == second and first.operator == "assign"
