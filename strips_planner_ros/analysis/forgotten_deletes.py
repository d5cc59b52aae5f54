"""Finds an action that alone spoils an invariant such as "a box is in one place".

Invariants are grown as in Fast Downward (Helmert 2009), but one action may be taken to delete a
precondition that it leaves. An action is also suspect if its like use up what it leaves.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, permutations, product
from typing import NamedTuple

from strips_planner_ros.analysis.outline import outline_of
from strips_planner_ros.model.formulas import Atom, Delete, conjuncts
from strips_planner_ros.model.problem import Action, Domain, Problem
from strips_planner_ros.planners.temporal.durations import changes_in

_MOST_CANDIDATES = 5000
_MOST_PREDICATES = 5
#: By predicate, the places of the arguments that name the thing of which at most one fact holds.
Invariant = frozenset[tuple[str, tuple[int, ...]]]
#: A needed and an added predicate, which of their arguments agree, and all predicates added.
_Pattern = tuple[str, str, tuple[bool, ...], frozenset[str]]


class Schema(NamedTuple):
    action: Action
    needs: list[Atom]
    adds: list[Atom]
    deletes: list[Atom]


class Omission(NamedTuple):
    """The action makes ``added`` true and leaves ``kept`` true, though they exclude each other.

    If they are one atom, it gives back something that it never took.
    """

    action: str
    added: Atom
    kept: Atom


def forgotten_deletes(domain: Domain, problem: Problem | None) -> list[Omission]:
    schemas = [_schema(outline_of(action)) for action in domain.actions.values()]
    pending: list[tuple[Invariant, Omission | None]] = [
        (frozenset([(name, places)]), None)
        for name, arity in dict.fromkeys((a[0], len(a[1])) for s in schemas for a in s.adds)
        for counted in range(min(arity, _most_counted(arity)) + 1)
        for places in combinations(range(arity), arity - counted)
    ]
    seen, found = set(pending), dict[str, Omission]()
    for invariant, omission in pending:
        if flaw := next(_flaws(invariant, omission, schemas), None):
            fresh = [c for c in _mended(invariant, omission, *flaw) if c not in seen]
            seen.update(fresh)
            pending += fresh if len(pending) < _MOST_CANDIDATES else ()
        elif omission and _is_telling(invariant, omission, schemas, problem):
            found.setdefault(omission.action, omission)
    for omission in _odd_ones_out(schemas):
        found.setdefault(omission.action, omission)
    for schema in schemas:
        changes = changes_in(schema.action.effects)
        for atom in conjuncts(schema.action.precondition):
            if isinstance(atom, Atom) and atom in changes and Delete(atom) not in changes:
                found.setdefault(schema.action.name, Omission(schema.action.name, atom, atom))
    return list(found.values())


def _odd_ones_out(schemas: list[Schema]) -> Iterator[Omission]:
    """Other actions add the same predicates from the same need, and they all use that up."""
    used: set[_Pattern] = set()
    kept: dict[_Pattern, dict[str, Omission]] = defaultdict(dict)
    for action, needs, adds, deletes in schemas:
        gains = frozenset(atom.predicate for atom in adds)
        for need, added in product(needs, adds):
            shared = tuple(term == other for term, other in product(need[1], added[1]))
            pattern = need.predicate, added.predicate, shared, gains
            if need in deletes:
                used.add(pattern)
            elif any(shared):
                kept[pattern][action.name] = Omission(action.name, added, need)
    for pattern, omissions in kept.items():
        if pattern in used and len(omissions) == 1:
            yield from omissions.values()


def _schema(action: Action) -> Schema:
    conditions = [action.precondition, *(effect.condition for effect in action.effects)]
    needs = [part for c in conditions for part in conjuncts(c) if isinstance(part, Atom)]
    changes = changes_in(action.effects)
    adds = [change for change in changes if isinstance(change, Atom)]
    deletes = [change.atom for change in changes if isinstance(change, Delete)]
    return Schema(
        action,
        needs,
        [atom for atom in adds if atom not in needs and atom not in deletes],
        [atom for atom in deletes if atom not in adds],
    )


def _most_counted(arity: int) -> int:
    """Beside a thing, two arguments may say how it is, such as the coordinates of its place."""
    return 2 if arity > 2 else 1


def _thing(invariant: Invariant, atom: Atom) -> tuple[str, ...] | None:
    places = dict(invariant).get(atom.predicate)
    return None if places is None else tuple(atom.arguments[place] for place in places)


def _flaws(
    invariant: Invariant, omission: Omission | None, schemas: list[Schema]
) -> Iterator[tuple[Schema, Atom]]:
    """Each add effect that no delete effect makes up for."""
    for schema in schemas:
        granted = [omission.kept] if omission and omission.action == schema.action.name else []
        spare = Counter(_thing(invariant, atom) for atom in schema.deletes + granted)
        for atom in schema.adds:
            if (thing := _thing(invariant, atom)) is not None:
                spare[thing] -= 1
                if spare[thing] < 0:
                    yield schema, atom


def _mended(
    invariant: Invariant, omission: Omission | None, schema: Schema, added: Atom
) -> Iterator[tuple[Invariant, Omission | None]]:
    thing = _thing(invariant, added) or ()
    kept = [] if omission else [atom for atom in schema.needs if atom not in schema.deletes]
    for atom in schema.deletes + kept:
        excuse = Omission(schema.action.name, added, atom) if atom in kept else omission
        if _thing(invariant, atom) == thing and atom in kept:
            yield invariant, excuse
        elif atom.predicate not in dict(invariant) and len(invariant) < _MOST_PREDICATES:
            for places in permutations(range(len(atom.arguments)), len(thing)):
                is_about_it = tuple(atom.arguments[place] for place in places) == thing
                if is_about_it and len(atom[1]) - len(thing) <= _most_counted(len(atom[1])):
                    yield invariant | {(atom.predicate, places)}, excuse


def _is_telling(
    invariant: Invariant, omission: Omission, schemas: list[Schema], problem: Problem | None
) -> bool:
    """The delete is needed, actions lead back to what is kept, and the problem starts in order."""
    if not any(_flaws(invariant, None, schemas)):
        return False
    for schema in schemas:
        needed = set(schema.needs).intersection(conjuncts(schema.action.precondition))
        things = [thing for atom in needed if (thing := _thing(invariant, atom)) is not None]
        if len(set(things)) < len(things):
            return False  # An action needs two of its facts at once.
        members = {
            atom.predicate: _thing(invariant, atom) for atom in schema.needs + schema.deletes
        }
        pair = members.get(omission.kept.predicate), members.get(omission.added.predicate)
        if omission.kept[0] != omission.added[0] and pair[0] is not None and pair[0] == pair[1]:
            return False  # An action wants them together.
    turns = {
        (deleted.predicate, added.predicate)
        for schema in schemas
        for deleted in set(schema.deletes).intersection(schema.needs)
        for added in schema.adds
        if _thing(invariant, added) is not None
        and _thing(invariant, added) == _thing(invariant, deleted)
    }
    reached = [omission.added.predicate]
    for name in reached:
        reached += {after for before, after in turns if before == name}.difference(reached)
    counts = Counter(_thing(invariant, fact) for fact in (problem.facts if problem else ()))
    counts.pop(None, 0)
    return omission.kept.predicate in reached and max(counts.values(), default=0) <= 1
