"""Lazy greedy search over starts, ends and timed changes, after POPF (Coles et al. 2010)."""

import math

from strips_planner_ros.heuristics.relaxed_plan import DEAD_END, RelaxedPlan
from strips_planner_ros.kernels.bits import Bits
from strips_planner_ros.kernels.intrinsics import bits_of
from strips_planner_ros.kernels.library import kernel
from strips_planner_ros.kernels.meter import Meter
from strips_planner_ros.kernels.queues import Heap
from strips_planner_ros.kernels.structs import Floats, Ints, Shared, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT, contains
from strips_planner_ros.planners.forward.search_space import EXHAUSTED, PAUSED, SOLVED
from strips_planner_ros.planners.temporal.snap_table import END, ENVELOPE, START, TIMED
from strips_planner_ros.planners.temporal.timed_relaxation import TimedRelaxation
from strips_planner_ros.planners.temporal.timeline import Timeline
from strips_planner_ros.task.literals import holds, negative
from strips_planner_ros.task.progression import Progression
from strips_planner_ros.task.states import States
from strips_planner_ros.task.task import Task

_BOOST = 1000
_ROOT = 0
#: With more rules than this, an estimate for every single start would take most of the time.
_MANY_RULES = 20_000


@struct
class SnapSearch(Struct):
    """A node is a sequence. Unless the search ``is_thorough``, only envelopes are left open, and a
    state is visited again only with an earlier schedule.
    """

    is_thorough: bool
    #: Whether the heuristic minds the schedule, or else the numbers.
    minds_time: bool
    timeline: Timeline
    meter: Shared[Meter]
    progression: Progression
    relaxed: RelaxedPlan
    timed: TimedRelaxation
    states: States
    #: By state, the lateness of its best visit.
    latenesses: Floats
    #: By node.
    parents: Ints
    operators: Ints
    node_states: Ints
    depths: Ints
    #: The nodes of the sequence that the timeline holds, from the root.
    path: Ints
    #: By entry of a queue, the node and the operator to try.
    origins: Ints
    choices: Ints
    helpful: Heap
    others: Heap
    credit: int
    best: int
    #: Expansions since the estimate last fell.
    stall: int
    has_skipped_overlap: bool
    scratch: Ints

    @kernel
    def start(self, task: Task, meter: Meter) -> None:
        self.meter = meter
        self.states.start(task.width)
        self.progression.start(task, self.states.draft())
        if self.minds_time:
            self.timed.start(task, self.timeline)
        else:
            self.relaxed.start(task, self.progression, False, meter)
        self.timeline.table.build(task, meter)
        self.timeline.start(self.progression)
        self.best = 1 << 30
        self._add_node(ABSENT, ABSENT)
        self._enqueue(self.helpful, 0, ABSENT)

    @kernel
    def run(self, work: int) -> int:
        """When it is SOLVED the timeline holds the plan, and the search can go on."""
        stop = self.meter.work + work
        while len(self.helpful) + len(self.others) > 0:
            if self.meter.work >= stop:
                return PAUSED
            is_helpful = len(self.others) == 0 or (len(self.helpful) > 0 and self.credit >= 0)
            self.credit += -1 if is_helpful else 1
            entry = (self.helpful if is_helpful else self.others).pop()
            self._go_to(self.origins[entry])
            if self._take(self.choices[entry]) and self._is_new():
                self._expand()
                if self._finish():
                    return SOLVED
                if self.minds_time and len(self.progression.task.rules) > _MANY_RULES:
                    self._leap()
        return EXHAUSTED

    @kernel
    def serialise(self) -> None:
        """Schedule the same sequence with no two events at once."""
        node = self._node()
        self._go_to(_ROOT)
        self.timeline.is_serial = True
        self._go_to(node)
        self.timeline.is_serial = False

    @kernel
    def rewind(self) -> None:
        self._go_to(_ROOT)

    def _node(self) -> int:
        return self.path[len(self.path) - 1]

    def _state(self) -> Bits:
        return self.states[self.node_states[self._node()]]

    def _add_node(self, parent: int, operator: int) -> None:
        self.depths.append(len(self.path))
        self.path.append(len(self.parents))
        self.parents.append(parent)
        self.operators.append(operator)
        self.node_states.append(self.states.intern())

    def _go_to(self, node: int) -> None:
        self.scratch.clear()
        while self.depths[node] >= len(self.path) or self.path[self.depths[node]] != node:
            self.scratch.append(node)
            node = self.parents[node]
        while self._node() != node:
            self.path.pop()
            self.timeline.pop()
        while len(self.scratch) > 0:
            node = self.scratch.pop()
            successor = self.states[self.node_states[node]]
            self.timeline.push(self.operators[node], self._state(), successor)
            self.path.append(node)
        self.meter.spend(200 + self.timeline.network.work)
        self.timeline.network.work = 0

    def _take(self, operator: int) -> bool:
        table = self.timeline.table
        if operator == ABSENT:
            return True
        if not self._step(operator):
            return False
        marker = table.markers[operator]
        if self.is_thorough or table.kinds[operator] != START or table.role(marker) & ENVELOPE:
            return True
        return self._step(table.ends[marker])

    def _step(self, operator: int) -> bool:
        state, successor = self._state(), self.states.draft()
        self.meter.spend(self.progression.work())
        if not self.progression.is_applicable(operator, state):
            return False
        cost = self.progression.apply(operator, state, successor)
        if math.isnan(cost):
            return False
        if not self.timeline.push(operator, state, successor):
            self.timeline.pop()
            return False
        self._add_node(self._node(), operator)
        return True

    def _is_new(self) -> bool:
        state = self.node_states[self._node()]
        if not self.is_thorough:
            self.latenesses.pad(state + 1, math.inf)
            lateness = self.timeline.lateness()
            is_earlier = lateness < 0.95 * self.latenesses[state]
            self.latenesses[state] = min(lateness, self.latenesses[state])
            return is_earlier
        # A loop is needless unless an action that started in it is still running.
        newest = -1
        for place in self.timeline.running:
            newest = max(newest, place)
        for depth in range(newest + 1, len(self.path) - 1):
            if self.node_states[self.path[depth]] == state:
                return False
        self.has_skipped_overlap |= self.timeline.could_overlap_itself(self._state())
        return True

    def _expand(self) -> None:
        timeline, state = self.timeline, self._state()
        self.scratch.copy(self.progression.task.goal.whole())
        for place in timeline.running:
            self.scratch.append(negative(timeline.table.markers[timeline.operators[place]]))
        if self.minds_time:
            estimate = self.timed.evaluate(state, self.scratch, self.meter)
        else:
            self.relaxed.aim(self.scratch)
            estimate = self.relaxed.evaluate(state)
        if estimate == DEAD_END:
            return
        self.meter.expansions += 1
        self.stall += 1
        if estimate < self.best:
            self.best, self.credit, self.stall = estimate, self.credit + _BOOST, 0
        self.scratch.clear()
        self.meter.spend(self.progression.add_applicable(state, self.scratch))
        helpful = self.timed.helpful if self.minds_time else self.relaxed.helpful
        for operator in self.scratch:
            # Ends and timed changes take chances away, so they wait. Then the earliest goes first.
            kind = timeline.table.kinds[operator]
            priority = (2 * estimate + int(kind == END or kind == TIMED)) << 40
            if self.minds_time:
                priority |= bits_of(self.timed.finishes[operator]) >> 24
            else:
                priority |= len(self.origins)
            is_helpful = contains(helpful.whole(), operator)
            self._enqueue(self.helpful if is_helpful else self.others, priority, operator)

    def _leap(self) -> None:
        """Take at once all the helpful starts that do not delay each other."""
        table, network, taken = self.timeline.table, self.timeline.network, 0
        for operator in self.timed.helpful:
            is_on_time = network.earliest(table.uses[operator]) <= self.timed.beginnings[operator]
            if table.kinds[operator] == START and is_on_time:
                node = self._node()
                if self._take(operator):
                    taken += 1
                else:
                    self._go_to(node)
        if taken > 1:
            self._enqueue(self.helpful, 0, ABSENT)

    def _enqueue(self, queue: Heap, priority: int, operator: int) -> None:
        queue.push(priority, len(self.origins))
        self.origins.append(self._node())
        self.choices.append(operator)

    def _finish(self) -> bool:
        """The goal has to outlast the timed changes that are left."""
        if len(self.timeline.running) > 0 or not self.progression.is_goal(self._state()):
            return False
        table = self.timeline.table
        for operator in table.timed:
            if holds(self._state(), table.phases[operator]) and not self._step(operator):
                return False
        return self.progression.is_goal(self._state())
