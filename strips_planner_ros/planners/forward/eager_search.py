"""Best-first search by ``cost_weight * g + estimate_weight * h``: A* and its relatives."""

import math

from strips_planner_ros.heuristics.estimator import LM_CUT, Estimator
from strips_planner_ros.kernels.intrinsics import bits_of
from strips_planner_ros.kernels.library import kernel
from strips_planner_ros.kernels.meter import Meter
from strips_planner_ros.kernels.queues import Heap
from strips_planner_ros.kernels.structs import Bytes, Floats, Ints, Longs, Shared, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT
from strips_planner_ros.planners.forward.search_space import (
    EXHAUSTED,
    PAUSED,
    SOLVED,
    SearchSpace,
)
from strips_planner_ros.task.progression import Progression
from strips_planner_ros.task.stubborn_sets import StubbornSets
from strips_planner_ros.task.task import Task


@struct
class EagerSearch(Struct):
    """With both weights zero it is breadth-first.

    Under LM-cut a state waits with the bound that it inherits, and is evaluated at its turn.
    """

    cost_weight: float
    estimate_weight: float
    prunes: bool
    estimator: Estimator
    #: Of equal states, it prefers that whose step has changed least: a robot should not push a
    #: box along where it could just as well drive.
    is_gentle: bool
    meter: Shared[Meter]
    progression: Progression
    stubborn: StubbornSets
    space: SearchSpace
    frontier: Heap
    #: By node. A key in the frontier counts only while it is the node's own.
    keys: Longs
    estimates: Floats
    is_evaluated: Bytes
    applicable: Ints
    #: The node that had the last turn.
    node: int
    plan: Ints

    @kernel
    def start(self, task: Task, meter: Meter) -> None:
        self.meter = meter
        self.space.start(task)
        self.progression.start(task, self.space.states.draft())
        self.estimator.start(task, self.progression, meter)
        if self.prunes:
            self.stubborn.start(task)
        self._arrive(ABSENT, ABSENT, 0.0)

    @kernel
    def run(self, work: int, meter: Meter) -> int:
        """Expand one state, and more for so much work. After SOLVED it can go on."""
        stop = meter.work + work
        while len(self.frontier) > 0:
            key = self.frontier.keys[0]
            node = self.frontier.pop()
            if key != self.keys[node] or not self._keeps_its_turn(node):
                continue
            self.keys[node], self.node = ABSENT, node
            is_goal = self.progression.is_goal(self.space.states[node])
            if self.space.may_gain or not is_goal:
                self._expand(node)
            if is_goal:
                self.space.trace(node, self.plan)
                meter.work += 10 * len(self.plan)
                return SOLVED
            if meter.work >= stop:
                return PAUSED
        return EXHAUSTED

    def _keeps_its_turn(self, node: int) -> bool:
        if self.is_evaluated[node]:
            return True
        bound = self.estimates[node]
        self.estimator.inherited(self.space.parents[node], self.space.edges[node])
        self._evaluate(node)
        if self.estimates[node] > bound:
            self._push(node)
        return self.estimates[node] <= bound

    def _evaluate(self, node: int) -> None:
        estimate = self.estimator.evaluate(node, self.space.states[node])
        self.estimates[node], self.is_evaluated[node] = max(estimate, self.estimates[node]), 1

    def _expand(self, node: int) -> None:
        states = self.space.states
        self.meter.expansions += 1
        self.applicable.clear()
        work = self.progression.add_applicable(states[node], self.applicable)
        self.meter.spend(work + self.stubborn.prune(states[node], self.applicable))
        for operator in self.applicable:
            self.meter.spend(self.progression.work() + self.space.take_work() + 100)
            cost = self.progression.apply(operator, states[node], states.draft())
            self._arrive(node, operator, cost)

    def _arrive(self, parent: int, operator: int, cost: float) -> None:
        node = self.space.arrive(parent, operator, cost, math.inf, self.cost_weight > 0.0)
        if node == len(self.keys):
            self.keys.append(ABSENT)
            self.is_evaluated.append(0)
            self.estimates.append(self.estimator.inherited(parent, operator))
            if self.estimator.kind != LM_CUT:
                self._evaluate(node)
        if node != ABSENT:
            self._push(node)

    def _push(self, node: int) -> None:
        self.keys[node] = ABSENT
        if self.estimates[node] < math.inf:
            self.keys[node] = self._key(node)
            self.frontier.push(self.keys[node], node)

    def _key(self, node: int) -> int:
        """The bits of a double keep its order. The last sixteen make way for a tie-breaker."""
        estimate = self.estimate_weight * self.estimates[node]
        priority = max(self.cost_weight * self.space.costs[node], 0.0) + estimate
        if self.cost_weight == 0.0:
            return int(min(64.0 * estimate, 1e9)) << 32 | node
        share = int(65535.0 * estimate / priority) if priority > 0.0 else 0
        if self.is_gentle and node > 0:
            changes = len(self.progression.task.rules.results[self.space.edges[node]])
            share = share & ~15 | min(changes, 15)
        return (bits_of(priority) + 0x8000) & ~0xFFFF | share
