"""Relaxes a valid plan to a partial order over its happenings.

Every order of the happenings that respects it meets the same conditions, fires the same effects,
ends in the same state and treats constraints and preferences alike.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import TRUE, Atom, Formula, Parameter
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.validation.changes import ADDITIVE, Changes
from strips_planner_ros.validation.happenings import Happening
from strips_planner_ros.validation.interference import writes
from strips_planner_ros.validation.mentions import Key, Mentions
from strips_planner_ros.validation.precedence import Precedence
from strips_planner_ros.validation.schemas import Snap
from strips_planner_ros.validation.semantics import Support
from strips_planner_ros.validation.simulation import Running, Simulation
from strips_planner_ros.validation.terms import Env
from strips_planner_ros.validation.trajectory import Monitor


class Link(NamedTuple):
    """``producer`` gives ``atom`` the ``truth`` that ``consumer`` needs.

    None is the initial state as a producer, and the goal or a constraint as a consumer.
    """

    producer: int | None
    atom: Atom
    truth: bool
    consumer: int | None


@dataclass(frozen=True, slots=True)
class Ordering:
    """Numbers are indexes into ``happenings``, in which each follows its ``predecessors``.

    ``windows`` gives the earliest and latest time of those that the clock binds: timed changes,
    and what a constraint with a time watches. Each pair in ``simultaneous`` is right only at one
    instant, such as two starts that give each other an ``over all`` condition.
    """

    happenings: tuple[Happening, ...]
    predecessors: tuple[frozenset[int], ...]
    links: tuple[Link, ...]
    windows: Mapping[int, tuple[float, float]]
    simultaneous: frozenset[tuple[int, int]]
    #: The ordered pairs that interfere, and so cannot share an instant.
    apart: frozenset[tuple[int, int]]


def relax(
    problem: Problem,
    plan: Plan,
    separated: bool = False,
    fixed: frozenset[str] | None = None,
    budget: Budget | None = None,
) -> Ordering:
    """Raises ``InvalidPlanError``.

    ``separated`` also orders all that PDDL 2.1 forbids at one instant, as a scheduler needs.
    Links leave out the ``fixed`` predicates: by default, all that nothing sets.
    """
    relaxation = _Relaxation(problem, plan, separated, fixed, budget)
    relaxation.run()
    return relaxation.ordering()


@dataclass(eq=False, slots=True)
class _Guard:
    """A condition that is watched over an interval.

    ``support`` has decided it since the happenings ``since``. Those that disturb it take over.
    """

    formula: Formula
    env: Env
    since: list[int]
    support: Support


class _Relaxation(Simulation):
    def __init__(
        self,
        problem: Problem,
        plan: Plan,
        separated: bool,
        fixed: frozenset[str] | None,
        budget: Budget | None,
    ) -> None:
        super().__init__(problem, plan, budget=budget)
        self._unlinked = self.fixed if fixed is None else fixed & self.fixed
        self._separated = separated
        self._precedence = Precedence(problem.facts)
        self._happenings: list[Happening] = []
        self._instant: list[tuple[int, Changes]] = []
        self._instants: list[range] = []
        self._links: dict[Link, None] = {}
        self._windows: dict[int, tuple[float, float]] = {}
        self._starts: dict[int, int] = {}
        self._guards: dict[int, list[_Guard]] = {}
        self._opening: list[_Guard] = []
        self._guarded: dict[Key, dict[_Guard, None]] = defaultdict(dict)
        self._chains: dict[Monitor | str, list[int]] = {}
        self._monitors: dict[Key | None, list[Monitor]] = defaultdict(list)
        self._met: set[Monitor] = set()
        monitors = self.trajectory.monitors if self.trajectory else []
        self._counts_steps = not self.is_timed and any(m.modality.times for m in monitors)
        self._counts_steps |= not self.is_timed and bool(problem.timed_changes)
        for monitor in monitors:
            self._watch(monitor)

    def _watch(self, monitor: Monitor) -> None:
        first = monitor.modality.formulas[0]
        if monitor.modality.operator == "always":
            self._open(_Guard(first, monitor.binding, [], Support()))
            return
        if monitor.modality.operator == "within" and self.state.holds(first, monitor.binding):
            return
        for key in [None] if monitor.mentions.derived else monitor.mentions.keys(monitor.binding):
            self._monitors[key].append(monitor)

    def on_happening(
        self, happening: Happening, step: Running | None, snap: Snap | None, changes: Changes
    ) -> None:
        event = len(self._happenings)
        self._happenings.append(happening)
        self._instant.append((event, changes))
        if step is None or snap is None:
            self._windows[event] = happening.time, happening.time
            return
        for formula, env in self._conditions(step, snap, f"at {happening.kind}"):
            self._need([event], self.deciding(formula, env, self._unlinked))
        snap.amounts = snap.amounts or Mentions(self.state.store, self.fixed, snap.expressions)
        for key in snap.amounts.keys(step.env):
            self._precedence.use(event, key, "read")
        if self._separated:
            self._separate(event, snap, step.env)
        if happening.kind == "end":
            self._precedence.order(self._starts[step.index], event)
            for guard in self._guards.pop(step.index):
                self._close(guard, [event])
        elif step.schema.action.duration is not None:
            self._starts[step.index] = event
            invariants = self._conditions(step, None, "over all")
            self._guards[step.index] = [_Guard(f, env, [event], Support()) for f, env in invariants]
            self._opening += self._guards[step.index]

    def _separate(self, event: int, snap: Snap, env: Env) -> None:
        mentions = self.mentions(snap)
        for key in mentions.keys(env):
            self._precedence.use(event, key, "read")
        # Which atoms decide a derived one depends on the state, so whole predicates count as read.
        for name in set().union(*map(self.state.derivation.reach, mentions.derived)):
            self._precedence.use(event, name, "read")

    def _conditions(
        self, step: Running, snap: Snap | None, when: str
    ) -> Iterator[tuple[Formula, Env]]:
        """All that the step asks at that time: to go on, to fire effects, or as a preference."""
        schema = step.schema
        asked: list[tuple[Formula, tuple[Parameter, ...]]] = []
        asked += [(effect.condition, effect.variables) for effect in (snap.effects if snap else ())]
        asked += [(wish[when], preference.variables) for preference, wish in schema.wishes]
        for effect, _ in schema.delayed:
            parts = {"at start": effect.start_condition, "over all": effect.invariant}
            asked.append((parts.get(when, effect.condition), effect.variables))
        yield snap.condition if snap else schema.action.invariant, step.env
        for formula, variables in asked:
            if formula != TRUE:
                yield from ((formula, env) for env in self.cases(formula, variables, step.env))

    def _need(self, events: Iterable[int | None], support: Support) -> None:
        for event in events:
            for truth, atoms in ((True, support.true), (False, support.false)):
                for atom in sorted(atoms):
                    producer = self._precedence.need(event, atom)
                    if producer != event or event is None:
                        self._links[Link(producer, atom, truth, event)] = None
            if event is not None:
                for fluent in support.fluents:
                    self._precedence.use(event, fluent, "read")

    def _open(self, guard: _Guard) -> None:
        guard.support = self.deciding(guard.formula, guard.env, self._unlinked)
        self._need(guard.since or [None], guard.support)
        for keys in guard.support:
            for key in keys:
                self._guarded[key][guard] = None

    def _close(self, guard: _Guard, events: list[int]) -> None:
        for event in events:
            for earlier in guard.since:
                self._precedence.order(earlier, event)
            for atom in guard.support.true | guard.support.false:
                self._precedence.need(event, atom)
            for fluent in guard.support.fluents:
                self._precedence.use(event, fluent, "read")
        for keys in guard.support:
            for key in keys:
                self._guarded[key].pop(guard, None)
        guard.since = events
        if guard in self._opening:  # The step lasts no time at all.
            self._opening.remove(guard)

    def on_state(self, changes: Changes) -> None:
        disturbed: dict[_Guard, dict[int, None]] = defaultdict(dict)
        chains: dict[Monitor | str, dict[int, None]] = defaultdict(dict)
        for event, own in self._instant:
            for key, way in writes(own):
                for guard in self._guarded.get(key, ()):
                    if way in ("sum", "set") or (key in guard.support.true) != (
                        key in self.state.facts
                    ):
                        disturbed[guard][event] = None
                for monitor in (*self._monitors.get(key, ()), *self._monitors.get(None, ())):
                    chains[monitor][event] = None
            if self._counts_steps:
                chains["steps"][event] = None
        for guard, events in disturbed.items():
            self._close(guard, list(events))
        for event, own in self._instant:
            self._write(event, own)
        for guard in (*disturbed, *self._opening):
            self._open(guard)
        for chain, events in chains.items():
            self._extend(chain, list(events))
        timed = [event for event, _ in self._instant if self._happenings[event].kind == "timed"]
        for event in timed:
            self._extend("timed changes", [event])
        self._instants.append(range(self._instant[0][0], len(self._happenings)))
        self._instant, self._opening = [], []

    def _write(self, event: int, changes: Changes) -> None:
        if self._separated and self.problem.domain.axioms:
            for name in {key[0] for key, _ in writes(changes)}:
                self._precedence.use(event, name, "write")
        adds, deletes = set(changes.adds), set(changes.deletes)
        for atom in adds | deletes:
            way = "add" if atom not in deletes else "set" if atom in adds else "delete"
            self._precedence.make(event, atom, way)
            if self._separated:
                self._precedence.use(event, atom, way)
        for change in changes.assignments:
            self._precedence.use(
                event, change.fluent, "sum" if change.operator in ADDITIVE else "set"
            )

    def _extend(self, chain: Monitor | str, events: list[int]) -> None:
        """Whatever a monitor can see keeps its order, so the monitor sees the same states."""
        for earlier in self._chains.get(chain, ()):
            self._precedence.order(earlier, events[0])
        for earlier, later in pairwise([*events, events[0]]):
            self._precedence.order(earlier, later)
        self._chains[chain] = events
        if isinstance(chain, Monitor) and chain.modality.times and chain not in self._met:
            window = self.time, self.time
            if chain.modality.operator == "within" and not chain.memory.broken:
                window = 0.0, chain.modality.times[0]
                if chain.memory.seen:
                    self._met.add(chain)
            for event in events:
                earliest, latest = self._windows.get(event, window)
                self._windows[event] = max(earliest, window[0]), min(latest, window[1])

    def ordering(self) -> Ordering:
        self._need([None], self.deciding(self.problem.goal, {}, self._unlinked))
        for constraint, condition in self.trajectory.final if self.trajectory else ():
            for case in self.state.bindings(condition, constraint.variables):
                self._need([None], self.deciding(condition, case, self._unlinked))
        predecessors = self._precedence.predecessors
        simultaneous: set[tuple[int, int]] = set()
        order = [
            e for instant in self._instants for e in _sorted(instant, predecessors, simultaneous)
        ]
        place = {event: index for index, event in enumerate(order)}
        return Ordering(
            tuple(self._happenings[event] for event in order),
            tuple(frozenset(map(place.__getitem__, predecessors[event])) for event in order),
            tuple(
                Link(None if p is None else place[p], atom, truth, None if c is None else place[c])
                for p, atom, truth, c in self._links
            ),
            {place[event]: window for event, window in self._windows.items()},
            frozenset((min(place[a], place[b]), max(place[a], place[b])) for a, b in simultaneous),
            frozenset((place[a], place[b]) for a, b in self._precedence.apart),
        )


def _sorted(
    instant: range, predecessors: Mapping[int, set[int]], simultaneous: set[tuple[int, int]]
) -> list[int]:
    """The happenings of an instant, each after its predecessors. Cycles are cut, and noted."""
    while len(instant) > 1:
        graph = {event: sorted(e for e in predecessors[event] if e in instant) for event in instant}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            cycle = error.args[1]
            simultaneous.update(pairwise(cycle))
            predecessors[cycle[1]].remove(cycle[0])
    return list(instant)
