"""Best-first search that evaluates a state only when it is taken from the frontier."""

import math

from strips_planner_ros.heuristics.landmark_count import LandmarkCount
from strips_planner_ros.heuristics.novelty import Novelty
from strips_planner_ros.heuristics.relaxed_plan import DEAD_END, RelaxedPlan
from strips_planner_ros.kernels.bits import Bits, overwrite
from strips_planner_ros.kernels.library import kernel
from strips_planner_ros.kernels.meter import Meter
from strips_planner_ros.kernels.structs import Bytes, Ints, Longs, Shared, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT, Interner
from strips_planner_ros.planners.forward.frontier import (
    DIVERSE,
    LANDMARK,
    LANDMARK_PREFERRED,
    NOVEL,
    RELAXED,
    RELAXED_PREFERRED,
    Frontier,
)
from strips_planner_ros.planners.forward.lookahead import Lookahead
from strips_planner_ros.planners.forward.search_space import (
    EXHAUSTED,
    PAUSED,
    SOLVED,
    SearchSpace,
)
from strips_planner_ros.task.literals import all_hold
from strips_planner_ros.task.progression import Progression
from strips_planner_ros.task.task import Task

_LARGEST_RANK = (1 << 14) - 1


@struct
class Strategy(Struct):
    """With a ``weight``, the search is weighted A* and reopens states; else it is greedy."""

    with_costs: bool
    with_landmarks: bool
    with_novelty: bool
    with_diversity: bool
    with_lookahead: bool
    #: The extra turns that preferred operators get whenever an estimate improves.
    boost: int
    weight: float
    #: Only plans cheaper than this are wanted.
    bound: float
    #: If not zero, it shuffles each state's operators.
    seed: int


@struct
class LazySearch(Struct):
    strategy: Strategy
    task: Shared[Task]
    meter: Shared[Meter]
    progression: Progression
    relaxed: RelaxedPlan
    landmarks: LandmarkCount
    novelty: Novelty
    lookahead: Lookahead
    frontier: Frontier
    space: SearchSpace

    #: By node.
    depths: Ints
    partitions: Ints
    #: The landmarks that each node's path has reached, and then those of the path being tried.
    reached: Longs
    types: Interner
    type_sizes: Ints

    best_relaxed: int
    best_landmarks: int
    #: Lookahead waits longer each time that it fails to help.
    lookahead_wait: int
    lookahead_failures: int
    random: int
    is_listed: Bytes
    row: Ints
    goal: int
    plan: Ints
    #: The state in which ``plan`` ends.
    destination: Longs

    @kernel
    def start(self, task: Task, meter: Meter) -> None:
        self.task = task
        self.destination.resize(task.width)
        self.progression.start(task, self.destination.whole())
        self.relaxed.start(task, self.progression, self.strategy.with_costs, meter)
        if self.strategy.with_landmarks:
            self.landmarks.start(task, self.destination.whole(), meter)
        self.lookahead.start(task, self.progression, self.relaxed)
        self.is_listed.fill(task.operator_count, 0)
        self._reset(task.initial, task.goal)

    @kernel
    def restart(self, origin: Longs, goal: Ints) -> None:
        """Search anew, for a part of the goal. Landmarks suit only the task's own."""
        self._reset(origin, goal)

    def _reset(self, origin: Longs, goal: Ints) -> None:
        self.space.start(self.task)
        overwrite(self.space.states.draft(), origin.whole())
        self.progression.derive(self.space.states.draft())
        self.relaxed.aim(goal)
        self.novelty.start(self.task.fact_words)
        self.frontier.start()
        self.depths.clear()
        self.partitions.clear()
        self.types.clear()
        self.type_sizes.clear()
        self.reached.fill(self.landmarks.words, 0)
        self.best_relaxed = self.best_landmarks = 1 << 62
        self.lookahead_wait = self.lookahead_failures = 0
        self.random = self.strategy.seed
        self.goal = ABSENT

    @kernel
    def run(self, work: int, meter: Meter) -> int:
        """Search on for about so much work."""
        self.meter = self.relaxed.meter = meter
        states, stop = self.space.states, meter.work + work
        if len(states) == 0:
            meter.spend(30_000)  # The interpreter's part in a restart.
            self._visit(self._arrive(ABSENT, ABSENT, 0.0))
        while self.goal == ABSENT:
            if meter.work > stop:
                return PAUSED
            parent = self.frontier.next_node()
            if parent == ABSENT:
                return EXHAUSTED
            operator = self.frontier.next_operator(parent)
            if operator == ABSENT:
                self._list_applicable(parent)
                operator = self.frontier.next_operator(parent)
            if operator != ABSENT:
                meter.spend(self.progression.work() + 100)
                cost = self.progression.apply(operator, states[parent], states.draft())
                self._inherit_landmarks(parent)
                self._visit(self._arrive(parent, operator, cost))
        self.space.trace(self.goal, self.plan)
        self.destination.copy(states[self.goal])
        return SOLVED

    def _is_goal(self, state: Bits) -> bool:
        return all_hold(state, self.relaxed.goal.whole())

    def _reached_by(self, node: int) -> Bits:
        return self.reached.span(node * self.landmarks.words, (node + 1) * self.landmarks.words)

    def _inherit_landmarks(self, parent: int) -> None:
        overwrite(self._reached_by(len(self.space.states)), self._reached_by(parent))

    def _arrive(self, parent: int, edge: int, cost: float) -> int:
        node = self.space.arrive(parent, edge, cost, self.strategy.bound, self.strategy.weight > 0)
        self.meter.work += self.space.take_work()
        if node == len(self.depths):
            self.depths.append(self.depths[parent] + 1 if parent != ABSENT else 0)
            self.partitions.append(ABSENT)
            self.reached.resize((node + 2) * self.landmarks.words)
        return node

    def _visit(self, node: int) -> None:
        """Expand the node, and go on from wherever lookahead lands while that is progress."""
        has_jumped = False
        while node != ABSENT:
            if self._is_goal(self.space.states[node]):
                self.goal = node
                return
            record = self.best_relaxed
            is_alive = self._expand(node)
            is_progress = self.best_relaxed < record
            if has_jumped:
                self._note_jump(is_progress)
            self.lookahead_wait -= 1
            is_due = is_progress or self.lookahead_wait < 0
            if not (is_alive and is_due and self.strategy.with_lookahead):
                return
            node, has_jumped = self._jump(node), True
            if node == ABSENT:
                self._note_jump(False)

    def _note_jump(self, has_helped: bool) -> None:
        self.lookahead_failures = 0 if has_helped else self.lookahead_failures + 1
        self.lookahead_wait = self.lookahead_failures

    def _jump(self, node: int) -> int:
        lookahead, space = self.lookahead, self.space
        state = space.states.draft()
        overwrite(state, space.states[node])
        self._inherit_landmarks(node)
        lookahead.begin()
        while not self._is_goal(state) and lookahead.step(state):
            if self.strategy.with_landmarks:
                self.landmarks.progress(state, self._reached_by(len(space.states)))
        if len(lookahead.steps) < 2:
            return ABSENT
        landing = self._arrive(node, ~len(space.jumps), lookahead.cost)
        if landing != ABSENT:
            space.jumps.append(lookahead.steps.whole())
        return landing

    def _expand(self, node: int) -> bool:
        """False for a dead end."""
        strategy, frontier, state = self.strategy, self.frontier, self.space.states[node]
        self.meter.expansions += 1
        estimate = self.relaxed.evaluate(state)
        if estimate == DEAD_END:
            return False
        self._list_helpful(node)
        if estimate < self.best_relaxed:
            self.best_relaxed = estimate
            frontier.boost(strategy.boost)
        key = self._key(node, estimate)
        frontier.push(RELAXED_PREFERRED, key, node)
        frontier.push(RELAXED, key, node)
        missing = self._count_landmarks(node, estimate) if strategy.with_landmarks else 0
        if strategy.with_novelty:
            frontier.push(NOVEL, self._novelty_key(node, missing, estimate), node)
        if strategy.with_diversity:
            frontier.push(DIVERSE, self._diverse_key(node, estimate), node)
        return True

    def _key(self, node: int, estimate: int) -> int:
        if self.strategy.weight == 0.0:
            return estimate
        spent = self.space.costs[node] / self.relaxed.graph.unit
        return int(min(max(spent + self.strategy.weight * estimate, 0.0), 1e9))

    def _count_landmarks(self, node: int, estimate: int) -> int:
        self.meter.spend(4 * self.landmarks.count)
        self.landmarks.progress(self.space.states[node], self._reached_by(node))
        missing = self.landmarks.evaluate(self._reached_by(node))
        if missing < self.best_landmarks:
            self.best_landmarks = missing
            self.frontier.boost(self.strategy.boost)
        key = missing << 14 | min(estimate, _LARGEST_RANK)
        self.frontier.push(LANDMARK_PREFERRED, key, node)
        self.frontier.push(LANDMARK, key, node)
        return missing

    def _novelty_key(self, node: int, missing: int, estimate: int) -> int:
        states, parent = self.space.states, max(self.space.parents[node], 0)
        partition = missing if self.strategy.with_landmarks else estimate
        is_alike = self.partitions[parent] == partition
        novelty = self.novelty.evaluate(states[node], partition, states[parent], is_alike)
        self.meter.spend(self.novelty.work)
        self.partitions[node] = partition
        return novelty << 28 | min(missing, _LARGEST_RANK) << 14 | min(estimate, _LARGEST_RANK)

    def _diverse_key(self, node: int, estimate: int) -> int:
        """Softmin over types, an estimate and a depth: a crowded type counts as a worse one."""
        self.row.fill(2, estimate)
        self.row[1] = self.depths[node]
        kind = self.types.intern(self.row.whole())
        self.type_sizes.pad(kind + 1, 0)
        self.type_sizes[kind] += 1
        return int(16.0 * (estimate + 4.0 * math.log(self.type_sizes[kind]))) + self._draw(16)

    def _draw(self, count: int) -> int:
        self.random = self.random * 6364136223846793005 + 1442695040888963407
        return ((self.random >> 33) & 0x7FFFFFFF) * count >> 31

    def _list_helpful(self, node: int) -> None:
        operators, start = self.frontier.operators, len(self.frontier.operators)
        helpful = self.relaxed.helpful
        for index in range(len(helpful)):
            operator = helpful[len(helpful) - 1 - index]
            if not self.is_listed[operator]:
                self.is_listed[operator] = 1
                operators.append(operator)
        for operator in helpful:
            self.is_listed[operator] = 0
        self._open(node, start, False)

    def _list_applicable(self, node: int) -> None:
        operators, start = self.frontier.operators, len(self.frontier.operators)
        self.meter.spend(self.progression.add_applicable(self.space.states[node], operators))
        self._open(node, start, True)

    def _open(self, node: int, start: int, is_complete: bool) -> None:
        operators = self.frontier.operators
        if self.strategy.seed:
            for index in range(start + 1, len(operators)):
                other = start + self._draw(index - start + 1)
                operators[index], operators[other] = operators[other], operators[index]
        self.frontier.open(node, start, is_complete)
