"""A walk through a plan's states, in words."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from strips_planner_ros.model.arithmetic import UNDEFINED
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import Atom, Fluent, Formula, conjuncts
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.model.substitution import substitute
from strips_planner_ros.validation.blame import number
from strips_planner_ros.validation.changes import Changes, assigned
from strips_planner_ros.validation.happenings import Happening
from strips_planner_ros.validation.schemas import Snap
from strips_planner_ros.validation.simulation import Running, Simulation


class Entry(NamedTuple):
    """One happening. Of the facts it leaves true, ``unlisted`` are missing from ``leaves``."""

    title: str
    time: float
    needs: list[str]
    deletes: list[str]
    adds: list[str]
    sets: list[str]
    leaves: list[str]
    unlisted: int


class Trace(Simulation):
    """Lists at most ``most_listed`` facts as left alone, and first those that can change."""

    def __init__(
        self, problem: Problem, plan: Plan, on_entry: Callable[[Entry], None], most_listed: int
    ) -> None:
        super().__init__(problem, plan, budget=Budget())
        self._on_entry = on_entry
        self._most_listed = most_listed
        facts = sorted(problem.facts)
        self._changing = dict.fromkeys(fact for fact in facts if fact.predicate not in self.fixed)
        self._static = [fact for fact in facts if fact.predicate in self.fixed][:most_listed]

    def on_happening(
        self, happening: Happening, step: Running | None, snap: Snap | None, changes: Changes
    ) -> None:
        needs: list[Formula] = []
        title = "timed change"
        if step and snap:
            needs += conjuncts(substitute(snap.condition, step.env))
            title = f"step {step.index + 1}, {self.plan.steps[step.index].name}"
            if step.schema.action.duration is not None:
                title = f"{happening.kind} of {title}"
        listed = list(map(str, needs))
        if step and happening.kind == "start":
            invariant = substitute(step.schema.action.invariant, step.env)
            listed += [f"(over all {part})" for part in conjuncts(invariant)]
        if self.is_timed or step is None:
            title = f"{number(happening.time)}: {title}"
        self._on_entry(self._entry(title, listed, changes))

    def _entry(self, title: str, needs: list[str], changes: Changes) -> Entry:
        facts = self.state.facts
        adds = [atom for atom in dict.fromkeys(changes.adds) if atom not in facts]
        gone: set[Atom] = facts.intersection(changes.deletes).difference(changes.adds)
        kept = (
            fact for group in (self._changing, self._static) for fact in group if fact not in gone
        )
        leaves = list(map(str, islice(kept, self._most_listed)))
        values: dict[Fluent, float] = {}
        for change in changes.assignments:
            assert isinstance(change.value, float | int)
            old = values.get(change.fluent, self.state.values.get(change.fluent, UNDEFINED))
            values[change.fluent] = assigned(change.operator, old, change.value)
        sets = [f"(= {fluent} {number(value)})" for fluent, value in values.items()]
        deletes, unlisted = list(map(str, sorted(gone))), len(facts) - len(gone) - len(leaves)
        return Entry(title, self.time, needs, deletes, list(map(str, adds)), sets, leaves, unlisted)

    def on_state(self, changes: Changes) -> None:
        for atom in changes.deletes:
            self._changing.pop(atom, None)
        self._changing.update(dict.fromkeys(changes.adds))
