"""Checks the text of a statement in full, so that none is ever half applied."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, NoReturn, TypeVar

from strips_planner_ros.execution.events import Observed, Statement, Updated
from strips_planner_ros.execution.world import Key, Value, World
from strips_planner_ros.model.errors import Diagnostic, ModelError, Position, Source
from strips_planner_ros.model.formulas import Assignment, Atom, Delete
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.pddl.checker import suggestion
from strips_planner_ros.pddl.reader import parse_changes, parse_formula, parse_objects
from strips_planner_ros.pddl.report import render

T = TypeVar("T")

_ENTRIES_AT_ONCE = 500
# Names that end in their type, so that the next entry's type cannot reach back to them.
_TYPED = re.compile(r"[\w -]*\w - \w[\w-]*")
# In characters of text.
_MOST_REMEMBERED, _SIZE_OF_ENTRY = 200_000, 100
_texts_of = attrgetter("facts", "unknown_facts", "objects", "removed_objects", "covers")


class Reading(NamedTuple):
    """``signature`` has the new objects, and still has those to be ``removed``."""

    signature: Problem
    values: dict[Key, Value | None]
    removed: tuple[str, ...]


class ObservationReader:
    """Perception mostly repeats itself, so recent readings are kept while the objects stay."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._signature = world.signature
        self._recent: dict[object, tuple[Reading, tuple[Atom, ...]]] = {}
        self._size = 0

    def read(self, event: Observed) -> tuple[Reading, tuple[Atom, ...]]:
        """With the patterns that it covers."""
        world = self._world
        if self._signature is not world.signature or self._size > _MOST_REMEMBERED:
            self._signature, self._recent, self._size = world.signature, {}, 0
        texts = _texts_of(event)
        if known := self._recent.get(texts):
            return known
        reading = read_statement(event, world)
        known = reading, _read_covers(event.covers, reading.signature, world)
        if reading.signature is world.signature:
            self._recent[texts] = known
            self._size += _SIZE_OF_ENTRY + sum(len(text) + 1 for text in chain(*texts))
        return known


def explained(error: ModelError) -> str:
    return "\n".join(map(render, error.diagnostics))


def _refuse(name: str, text: str, message: str, advice: str = "") -> NoReturn:
    raise ModelError([Diagnostic(message, Position(Source(name, text), 0, len(text)), advice)])


def read_statement(statement: Statement, world: World) -> Reading:
    """As in an action's effect, a fact that is both added and deleted ends up true."""
    signature = _with_objects(statement.objects, world.signature)
    values: dict[Key, Value | None] = {}
    for key in _read_all("unknown", statement.unknown_facts, partial(_keys, signature)):
        values[key] = None
    for change in _read_all("facts", statement.facts, lambda text: parse_changes(text, signature)):
        if isinstance(change, Atom):
            values[change] = True
        elif isinstance(change, Delete):
            if not values.get(change.atom):
                values[change.atom] = False
        else:
            assert isinstance(change.value, float)
            values[change.fluent] = change.value
    return Reading(signature, values, _removed(statement, signature))


def _read_all(
    field: str,
    texts: Sequence[str],
    read: Callable[[Source], Iterable[T]],
    is_whole: Callable[[str], object] = lambda text: text.count("(") == text.count(")"),
) -> list[T]:
    """Read many entries at one go for speed, and one by one only to say which is at fault."""
    found: list[T] = []
    for start in range(0, len(texts), _ENTRIES_AT_ONCE):
        some = texts[start : start + _ENTRIES_AT_ONCE]
        if len(some) > 1 and all(map(is_whole, some)):
            with suppress(ModelError):
                found += read(Source(field, "\n".join(some)))
                continue
        for index, text in enumerate(some, start):
            found += read(Source(f"{field}[{index}]", text))
    return found


def _keys(signature: Problem, source: Source) -> list[Key]:
    name, text = source
    head = text.lower().replace("(", " ").replace(")", " ").split(maxsplit=1)[:1]
    if head and head[0] in signature.domain.functions:
        changes = parse_changes(Source(name, f"(= {text} 0)"), signature)
        if len(changes) != 1 or not isinstance(changes[0], Assignment):
            _refuse(name, text, "expected one function, such as (charge rover)")
        return [changes[0].fluent]
    changes = parse_changes(source, signature)
    atoms: list[Key] = [change for change in changes if isinstance(change, Atom)]
    if len(atoms) != len(changes):
        _refuse(name, text, "expected a plain fact, such as (open door1)")
    return atoms


def _with_objects(declarations: Sequence[str], signature: Problem) -> Problem:
    """An object that is there already may be declared again, with its type or a wider one."""
    new: dict[str, tuple[str, ...]] = {}

    def read(source: Source) -> list[str]:
        declared = parse_objects(source, signature)
        if source.name == "objects" and any(len(kinds) > 1 for kinds in declared.values()):
            _refuse(*source, "two entries may disagree")
        for name, kinds in declared.items():
            known = signature.objects.get(name) or new.setdefault(name, kinds)
            ancestors = (signature.domain.supertypes[kind] for kind in known)
            if known != kinds and not frozenset().union(*ancestors).issuperset(kinds):
                message = f"'{name}' already has the type {' and '.join(known)}"
                _refuse(*source, message, "remove the object first")
        return list(declared)

    _read_all("objects", declarations, read, _TYPED.fullmatch)
    return replace(signature, objects={**signature.objects, **new}) if new else signature


def _removed(statement: Statement, signature: Problem) -> tuple[str, ...]:
    """Perception may well say twice that something has gone; a person has misspelt it."""
    names: dict[str, None] = {}
    for index, text in enumerate(statement.removed_objects):
        place = f"removed_objects[{index}]"
        for name in text.lower().split():
            if name in signature.domain.constants:
                _refuse(place, text, f"'{name}' is a constant of the domain, and cannot be removed")
            if name in signature.objects:
                names[name] = None
            elif isinstance(statement, Updated):
                advice = suggestion(name, signature.objects)
                _refuse(place, text, f"unknown object '{name}'", advice)
    return tuple(names)


def _read_covers(texts: Sequence[str], signature: Problem, world: World) -> tuple[Atom, ...]:
    """A bare predicate stands for all its atoms."""
    domain, patterns = signature.domain, []
    for index, text in enumerate(texts):
        place, name = f"snapshot[{index}]", text.strip().lower()
        if "(" in name:
            pattern = parse_formula(Source(place, text), signature, free_variables=True)
        elif name in domain.predicates:
            pattern = world.pattern_of(name)
        else:
            _refuse(place, text, f"unknown predicate '{name}'", suggestion(name, domain.predicates))
        if not isinstance(pattern, Atom) or pattern.predicate in domain.derived:
            _refuse(place, text, "expected a basic predicate, or a pattern such as (at ?x hall)")
        terms = pattern.arguments
        plain = tuple(f"?{terms.index(term)}" if term[0] == "?" else term for term in terms)
        patterns.append(Atom(pattern.predicate, plain))
    return tuple(patterns)
