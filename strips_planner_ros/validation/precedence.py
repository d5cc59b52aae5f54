"""Which events of a sequence must keep their order, given what each reads and writes.

The uses of one atom or fluent fall into *runs* of uses that commute. Each run follows the one
before it, so the work is about linear in the number of uses.
"""

from collections import defaultdict
from collections.abc import Container, Hashable
from dataclasses import dataclass, field

# Between two runs that are both longer than this, the later waits for its own first event.
_WIDEST_RUN = 32


@dataclass(slots=True)
class _Run:
    way: str
    events: list[int] = field(default_factory=list)
    before: list[int] = field(default_factory=list)
    producer: int | None = None


class Precedence:
    """Takes the uses in the order of the sequence. ``facts`` are true before the first."""

    def __init__(self, facts: Container[Hashable] = ()) -> None:
        self.predecessors: defaultdict[int, set[int]] = defaultdict(set)
        #: The ordered pairs that come from ``use``, and so cannot share an instant.
        self.apart: set[tuple[int, int]] = set()
        self._facts = facts
        self._truths: dict[Hashable, _Run] = {}
        self._uses: dict[Hashable, _Run] = {}

    def order(self, earlier: int | None, later: int | None) -> None:
        if earlier is not None and later is not None and earlier != later:
            self.predecessors[later].add(earlier)

    def need(self, event: int | None, atom: Hashable) -> int | None:
        """The event needs the atom to stay as it is. Gives the event that made it so, if any."""
        run = self._truth(atom)
        if event is not None:
            run.events.append(event)
        self.order(run.producer, event)
        return run.producer

    def make(self, event: int, atom: Hashable, way: str) -> None:
        """The event will ``add`` or ``delete`` the atom, or ``set`` it by doing both."""
        self._truths[atom] = self._join(self._truth(atom), event, way)

    def use(self, event: int, key: Hashable, way: str) -> None:
        """Uses of one way commute, such as ``read`` or ``sum``; but ``set`` commutes with none."""
        run = self._uses[key] = self._join(self._uses.get(key) or _Run(way), event, way)
        for earlier in run.before:
            self.apart.add((earlier, event))

    def _truth(self, atom: Hashable) -> _Run:
        if atom not in self._truths:
            self._truths[atom] = _Run("add" if atom in self._facts else "delete")
        return self._truths[atom]

    def _join(self, run: _Run, event: int, way: str) -> _Run:
        if way != run.way or way == "set":
            run = _Run(way, [], run.events, event)
        elif len(run.events) > _WIDEST_RUN < len(run.before):
            run.before = [] if run.producer is None else [run.producer]
        self._follow(event, run.before)
        run.events.append(event)
        return run

    def _follow(self, event: int, earlier: list[int]) -> None:
        if earlier:
            self.predecessors[event].update(earlier)
            self.predecessors[event].discard(event)
