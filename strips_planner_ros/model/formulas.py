"""Conditions, numeric expressions and effects. ``str`` of any of them is its PDDL text.

A term is a string: a variable if it starts with ``?``, else an object. Names are lower case.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, TypeAlias

OBJECT = "object"


def written(*parts: object) -> str:
    """The PDDL list of ``parts``."""
    return f"({' '.join(decimal(p) if isinstance(p, float) else str(p) for p in parts)})"


def decimal(number: float) -> str:
    """A number without an exponent, which PDDL lacks, and without a needless ``.0``."""
    return format(Decimal(repr(number + 0.0)), "f").removesuffix(".0")


class Parameter(NamedTuple):
    """A variable that ranges over the objects of any of ``types``."""

    name: str
    types: tuple[str, ...] = (OBJECT,)

    def __str__(self) -> str:
        kind = self.types[0] if len(self.types) == 1 else written("either", *self.types)
        return f"{self.name} - {kind}"


# Worlds hold atoms and fluents by the hundred thousand, and tuples hash without calling Python.
class Atom(NamedTuple):
    """A predicate applied to terms, such as ``(on cup table)``."""

    predicate: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"({' '.join((self.predicate, *self.arguments))})"


class Fluent(NamedTuple):
    """A function applied to terms, such as ``(charge rover)``."""

    function: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"({' '.join((self.function, *self.arguments))})"


@dataclass(frozen=True, slots=True)
class Operation:
    """``+``, ``-``, ``*`` or ``/`` of two expressions. ``(- x)`` is read as ``(- 0 x)``."""

    operator: str
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return written(self.operator, self.left, self.right)


@dataclass(frozen=True, slots=True)
class Duration:
    """How long the durative action lasts."""

    def __str__(self) -> str:
        return "?duration"


@dataclass(frozen=True, slots=True)
class IsViolated:
    """In a metric: how many preferences of this name the plan violates."""

    preference: str

    def __str__(self) -> str:
        return written("is-violated", self.preference)


DURATION = Duration()
TOTAL_COST = Fluent("total-cost")
TOTAL_TIME = Fluent("total-time")

Expression: TypeAlias = float | Fluent | Operation | Duration | IsViolated


@dataclass(frozen=True, slots=True)
class Equals:
    """Two terms name the same object."""

    left: str
    right: str

    def __str__(self) -> str:
        return written("=", self.left, self.right)


@dataclass(frozen=True, slots=True)
class Comparison:
    """``<``, ``<=``, ``=``, ``>=`` or ``>``. If a side is undefined, so is its negation."""

    operator: str
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return written(self.operator, self.left, self.right)


@dataclass(frozen=True, slots=True)
class Not:
    part: Formula

    def __str__(self) -> str:
        return written("not", self.part)


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return written("and", *self.parts)


@dataclass(frozen=True, slots=True)
class Or:
    """``(imply a b)`` is read as ``(or (not a) b)``."""

    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return written("or", *self.parts)


@dataclass(frozen=True, slots=True)
class Exists:
    variables: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return written("exists", written(*self.variables), self.body)


@dataclass(frozen=True, slots=True)
class Forall:
    variables: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return written("forall", written(*self.variables), self.body)


Formula: TypeAlias = Atom | Equals | Comparison | Not | And | Or | Exists | Forall

TRUE = And()
FALSE = Or()


def literal(atom: Atom, truth: bool) -> Formula:
    return atom if truth else Not(atom)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, And) else (formula,)


def conjunction(formulas: Iterable[Formula]) -> Formula:
    """A flat ``and`` of the formulas, or the only one."""
    parts = tuple(formulas)
    if And in map(type, parts):
        parts = tuple(part for formula in parts for part in conjuncts(formula))
    return parts[0] if len(parts) == 1 else And(parts)


@dataclass(frozen=True, slots=True)
class Assignment:
    """``assign``, ``increase``, ``decrease``, ``scale-up`` or ``scale-down``."""

    operator: str
    fluent: Fluent
    value: Expression

    def __str__(self) -> str:
        return written(self.operator, self.fluent, self.value)


@dataclass(frozen=True, slots=True)
class Delete:
    atom: Atom

    def __str__(self) -> str:
        return written("not", self.atom)


Change: TypeAlias = Atom | Delete | Assignment


@dataclass(frozen=True, slots=True)
class Effect:
    """For all ``variables``, when ``condition`` holds as the effect happens, make ``changes``.

    Nested ``forall`` and ``when`` are flattened to this form. The end effect of a durative
    action may also ask what held at its start, and all through it.
    """

    changes: tuple[Change, ...]
    condition: Formula = TRUE
    variables: tuple[Parameter, ...] = ()
    start_condition: Formula = TRUE
    invariant: Formula = TRUE
