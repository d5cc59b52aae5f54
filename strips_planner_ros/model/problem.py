"""Domains and problems, lifted, as the PDDL files state them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from strips_planner_ros.model.errors import Position
from strips_planner_ros.model.formulas import (
    OBJECT,
    TRUE,
    Assignment,
    Atom,
    Change,
    Comparison,
    Delete,
    Effect,
    Expression,
    Fluent,
    Formula,
    Parameter,
)


@dataclass(frozen=True, slots=True)
class Signature:
    """The declaration of a predicate or a function."""

    name: str
    parameters: tuple[Parameter, ...] = ()
    position: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Constraint:
    """A PDDL 3 demand on the trajectory, for all ``variables``, such as ``(within 5 goal)``.

    With a ``preference`` name it is soft, and each binding of ``variables`` that fails counts
    once. A preference in a goal has the operator ``at end``. One in an action's condition has
    ``at start``, ``over all`` or ``at end``, and counts each time that the action runs.
    """

    modalities: tuple[Modality, ...]
    variables: tuple[Parameter, ...] = ()
    preference: str | None = None
    position: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Modality:
    """One conjunct of a constraint, which must hold for all its own ``variables``."""

    operator: str
    formulas: tuple[Formula, ...]
    times: tuple[float, ...] = ()
    variables: tuple[Parameter, ...] = ()


@dataclass(frozen=True, slots=True)
class Action:
    """An action schema. It is durative if it has a ``duration``.

    ``precondition`` and ``effects`` then belong to its start. Each comparison in ``duration``
    has ``?duration`` on its left.
    """

    name: str
    parameters: tuple[Parameter, ...] = ()
    precondition: Formula = TRUE
    effects: tuple[Effect, ...] = ()
    duration: tuple[Comparison, ...] | None = None
    invariant: Formula = TRUE
    end_condition: Formula = TRUE
    end_effects: tuple[Effect, ...] = ()
    preferences: tuple[Constraint, ...] = ()
    position: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Axiom:
    """One rule of a derived predicate. Negated derived predicates lie in lower strata."""

    predicate: str
    parameters: tuple[Parameter, ...]
    body: Formula
    stratum: int = 0
    position: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Domain:
    """``types`` gives each type its parents, and ``constants`` each constant its types."""

    name: str
    requirements: frozenset[str] = frozenset()
    types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    constants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    predicates: Mapping[str, Signature] = field(default_factory=dict)
    functions: Mapping[str, Signature] = field(default_factory=dict)
    actions: Mapping[str, Action] = field(default_factory=dict)
    axioms: tuple[Axiom, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    position: Position | None = field(default=None, compare=False, repr=False)

    @cached_property
    def supertypes(self) -> Mapping[str, frozenset[str]]:
        """Each type's ancestors, itself and ``object`` included."""
        closure = {}
        for kind in (OBJECT, *self.types):
            found, frontier = {kind, OBJECT}, [kind]
            while frontier:
                parents = set(self.types.get(frontier.pop(), ())) - found
                found |= parents
                frontier += parents
            closure[kind] = frozenset(found)
        return closure

    @cached_property
    def derived(self) -> frozenset[str]:
        return frozenset(axiom.predicate for axiom in self.axioms)


@dataclass(frozen=True, slots=True)
class TimedChange:
    """A timed initial literal, or a timed initial fluent as an ``assign``."""

    time: float
    change: Change


@dataclass(frozen=True, slots=True)
class Metric:
    expression: Expression
    maximize: bool = False


@dataclass(frozen=True)
class Problem:
    """``objects`` gives each object its types, and includes the domain's constants."""

    name: str
    domain: Domain
    objects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    facts: frozenset[Atom] = frozenset()
    values: Mapping[Fluent, float] = field(default_factory=dict)
    goal: Formula = TRUE
    timed_changes: tuple[TimedChange, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    metric: Metric | None = None
    position: Position | None = field(default=None, compare=False, repr=False)

    @cached_property
    def members(self) -> Mapping[str, tuple[str, ...]]:
        """The objects of each type, those of its subtypes included, in declared order."""
        supertypes = self.domain.supertypes
        members: dict[str, dict[str, None]] = {kind: {} for kind in supertypes}
        for name, kinds in self.objects.items():
            for kind in kinds:
                for ancestor in supertypes[kind]:
                    members[ancestor][name] = None
        return {kind: tuple(names) for kind, names in members.items()}

    @property
    def is_timed(self) -> bool:
        actions = self.domain.actions.values()
        return bool(self.timed_changes) or any(action.duration is not None for action in actions)

    def objects_of(self, types: tuple[str, ...]) -> tuple[str, ...]:
        if len(types) == 1:
            return self.members[types[0]]
        return tuple(dict.fromkeys(name for kind in types for name in self.members[kind]))


def changed(problem: Problem, changes: Iterable[Change]) -> Problem:
    """With another initial state. Of two changes to one fact or value, the later counts."""
    facts, values = set(problem.facts), dict(problem.values)
    for change in changes:
        match change:
            case Atom():
                facts.add(change)
            case Delete(atom):
                facts.discard(atom)
            case Assignment(_, fluent, float(value)):
                values[fluent] = value
    return replace(problem, facts=frozenset(facts), values=values)
