"""Perception rules: from where things are and what gauges read, to facts."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from strips_planner_ros.model.errors import ModelError, Source
from strips_planner_ros.model.formulas import Assignment, Atom, Fluent, decimal, literal
from strips_planner_ros.model.problem import Domain, Problem
from strips_planner_ros.pddl.reader import parse_changes
from strips_planner_ros.robot.values import MistakeError, Path, choices

#: Seconds after which a reading no longer tells anything.
MAX_AGE = 3.0
#: In metres. A relation that holds goes on holding within so much more.
_SLACK = 0.02
Point = tuple[float, float, float]
#: PDDL text, with None where the fact has become unknown.
Verdict = tuple[str, str | None]


class Sighting(NamedTuple):
    point: Point
    types: frozenset[str]
    is_fresh: bool


@dataclass
class Gauge:
    """A ``number``, a ``threshold`` or a ``grasp``, fed by one field of one topic."""

    path: Path
    settings: Mapping[str, Any]
    subject: Atom | Fluent
    value: float = math.nan
    holds: bool | None = None

    @property
    def name(self) -> str:
        return self.subject[0]

    def read(self, value: float) -> None:
        low, high = _span(self.settings)
        slack = self.settings.get("hysteresis", 0.0) if self.holds else 0.0
        self.value = value
        self.holds = low - slack < value < high + slack if math.isfinite(value) else None

    def verdict(self, is_fresh: bool) -> Verdict:
        subject = self.subject
        if not is_fresh or self.holds is None:
            return str(subject), None
        if isinstance(subject, Fluent):
            return str(subject), f"(= {subject} {decimal(round(self.value, 6))})"
        return str(subject), str(literal(subject, self.holds))


@dataclass
class Relation:
    """``inside`` a region, ``near`` another thing or ``on`` it, for each pair whose types fit."""

    kind: str
    name: str
    settings: Mapping[str, Any]
    places: tuple[tuple[str, ...], ...]
    holding: set[tuple[str, str]] = field(default_factory=set)

    def verdicts(
        self, things: Mapping[str, Sighting], regions: Mapping[str, Any], problem: Problem
    ) -> Iterator[Verdict]:
        firsts, seconds = (
            [n for n in things if things[n].types & {*types}] for types in self.places
        )
        if self.kind == "inside":
            seconds = [name for name in problem.objects_of(self.places[1]) if name in regions]
        held, self.holding = self.holding, set()
        for pair in product(firsts, seconds):
            one, other = pair
            if one != other:
                is_known = things[one].is_fresh and (
                    self.kind == "inside" or things[other].is_fresh
                )
                target = regions[other] if self.kind == "inside" else things[other].point
                holds = self._holds(things[one].point, target, pair in held)
                if holds:
                    self.holding.add(pair)
                fact = Atom(self.name, pair)
                yield str(fact), str(literal(fact, holds)) if is_known else None

    def _holds(self, point: Point, target: Any, has_held: bool) -> bool:
        if self.kind == "inside":
            spans = (target.get(axis, (-math.inf, math.inf)) for axis in "xyz")
            slack = _SLACK * has_held
            return all(
                low - slack <= at < high + slack
                for at, (low, high) in zip(point, spans, strict=True)
            )
        within = float(self.settings["within"]) * (1.1 if has_held else 1.0)
        if self.kind == "near":
            return math.dist(point, target) <= within
        height = float(self.settings["height"])
        return math.dist(point[:2], target[:2]) <= within and bool(
            abs(point[2] - target[2] - height) < height / 2
        )


def rule_of(path: Path, settings: Mapping[str, Any], problem: Problem) -> Gauge | Relation:
    for kind in ("inside", "near", "on"):
        if kind in settings:
            name = settings[kind].lower()
            return Relation(kind, name, settings, _places((*path, kind), name, problem.domain))
    kind = next(kind for kind in ("threshold", "number", "grasp") if kind in settings)
    if kind == "threshold" and not settings.keys() & {"above", "below"}:
        raise MistakeError(path, "a threshold needs 'above' or 'below'")
    low, high = _span(settings)
    if low >= high:
        raise MistakeError(path, f"no value is above {low:g} and below {high:g}")
    try:
        text = f"(= {settings[kind]} 0)" if kind == "number" else settings[kind]
        changes = parse_changes(Source(kind, text), problem)
    except ModelError as error:
        raise MistakeError(
            (*path, kind), error.diagnostics[0].message, error.diagnostics[0].help
        ) from None
    match changes:
        case [Atom() as fact]:
            return Gauge(path, settings, fact)
        case [Assignment(_, fluent)] if kind == "number":
            return Gauge(path, settings, fluent)
    raise MistakeError((*path, kind), "expected one fact, such as (battery-low rover)")


def _span(settings: Mapping[str, Any]) -> tuple[float, float]:
    bounds = settings.get("above", -math.inf), settings.get("below", math.inf)
    low, high = settings.get("between", bounds)
    return low, high


def _places(path: Path, name: str, domain: Domain) -> tuple[tuple[str, ...], ...]:
    fitting = [
        n
        for n, s in domain.predicates.items()
        if len(s.parameters) == 2 and n not in domain.derived
    ]
    if name not in fitting:
        raise MistakeError(path, f"'{name}' is not a predicate of two things", choices(fitting))
    return tuple(parameter.types for parameter in domain.predicates[name].parameters)
