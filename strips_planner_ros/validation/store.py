"""The facts and values of one changing state, with indexes that are built when first used."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from operator import itemgetter
from typing import Any, TypeVar

from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import Atom, Fluent
from strips_planner_ros.model.problem import Problem

Row = tuple[str, ...]
Index = dict[Any, dict[Row, None]]
T = TypeVar("T")

#: A candidate takes about a microsecond, so this is a few milliseconds.
_WORK_BETWEEN_CHECKS = 10_000


class TooMuchWorkError(Exception):
    """Quantifiers have tried more candidates than they were allowed."""


class Allowance:
    """Holds work to a budget. Python's objects have no cheap size, so it counts by how much the
    process has grown.
    """

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._work = self._first_size = 0

    def spend(self, work: int) -> None:
        self._work += work
        if self._work >= _WORK_BETWEEN_CHECKS:
            size = _resident_bytes()
            self._work, self._first_size = 0, self._first_size or size
            self._budget.check(size - self._first_size, "validating")


def _resident_bytes() -> int:
    import psutil  # Most plans are checked in less time than this import takes.

    return psutil.Process().memory_info().rss


class Table:
    """The true rows of one predicate. Those of a derived one are ranked in order of derivation."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.rows: dict[Row, int] = dict.fromkeys(rows, 0)
        self._indexes: dict[tuple[int, ...], tuple[Callable[[Row], Any], Index]] = {}

    def index(self, columns: tuple[int, ...]) -> Index:
        """The rows by what they hold in ``columns``: one object, or a tuple of several."""
        if columns not in self._indexes:
            key = itemgetter(*columns)
            index: Index = {}
            for row in self.rows:
                index.setdefault(key(row), {})[row] = None
            self._indexes[columns] = key, index
        return self._indexes[columns][1]

    def add(self, row: Row, rank: int = 0) -> None:
        self.rows[row] = rank
        for key, index in self._indexes.values():
            index.setdefault(key(row), {})[row] = None

    def discard(self, row: Row) -> None:
        if self.rows.pop(row, None) is not None:
            for key, index in self._indexes.values():
                del index[key(row)][row]

    def clear(self) -> None:
        self.rows.clear()
        for _, index in self._indexes.values():
            index.clear()


class Store:
    """``listeners`` are called when the predicate or function that they wait on changes."""

    def __init__(
        self,
        problem: Problem,
        facts: set[Atom],
        values: dict[Fluent, float],
        unknown: Container[Atom] | None,
    ) -> None:
        self.problem = problem
        self.facts = facts
        self.values = values
        self.unknown = unknown
        self.work_left = math.inf
        self.allowance: Allowance | None = None
        self.tables: dict[str, Table] = {}
        self.listeners: dict[str, list[Callable[[], None]]] = {}
        self._members: dict[tuple[str, ...], Collection[str]] = {}

    def table(self, predicate: str) -> Table:
        if predicate not in self.tables:
            self.tables[predicate] = Table([row for name, row in self.facts if name == predicate])
        return self.tables[predicate]

    def members(self, types: tuple[str, ...]) -> Collection[str]:
        """The objects of any of ``types``, in declared order, and quick to look up."""
        if types not in self._members:
            self._members[types] = dict.fromkeys(self.problem.objects_of(types))
        return self._members[types]

    def charge(self, candidates: int) -> None:
        self.work_left -= candidates
        if self.work_left < 0:
            raise TooMuchWorkError
        if self.allowance:
            self.allowance.spend(candidates)

    def paced(self, items: Iterable[T], work: int = 1) -> Iterator[T]:
        """The items, each at so much ``work`` against the budget."""
        for item in items:
            if self.allowance:
                self.allowance.spend(work)
            yield item

    def refresh(self, key: Atom | Fluent) -> None:
        name, row = key
        if isinstance(key, Atom) and (table := self.tables.get(name)):
            if key in self.facts:
                table.add(row)
            else:
                table.discard(row)
        for listener in self.listeners.pop(name, ()):
            listener()
