"""The states that a search has reached, and the best path to each."""

from strips_planner_ros.kernels.structs import Floats, Ints, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT, Rows
from strips_planner_ros.task.states import States
from strips_planner_ros.task.task import Task

#: How a search's ``run`` ends. EXHAUSTED proves that no plan is within the bound.
PAUSED, SOLVED, EXHAUSTED = range(3)
COST_TOLERANCE = 1e-9


@struct
class SearchSpace(Struct):
    """A node is a state's number. Its edge is an operator, or ``~n`` for row ``n`` of ``jumps``."""

    states: States
    parents: Ints
    edges: Ints
    jumps: Rows
    costs: Floats
    may_gain: bool
    has_gaining_loop: bool
    #: What looking for such loops took, until the search passes it on to its meter.
    work: int
    backward: Ints

    def start(self, task: Task) -> None:
        self.states.start(task.width)
        self.parents.clear()
        self.edges.clear()
        self.jumps.clear()
        self.costs.clear()
        self.may_gain = task.may_gain

    def arrive(self, parent: int, edge: int, step_cost: float, bound: float, reopen: bool) -> int:
        """Return the node of the drafted state, or ABSENT if there is nothing to do there."""
        cost = step_cost + (self.costs[parent] if parent != ABSENT else 0.0)
        if not cost < bound - COST_TOLERANCE:
            return ABSENT
        node = self.states.intern()
        if node == len(self.parents):
            self.parents.append(parent)
            self.edges.append(edge)
            self.costs.append(cost)
            return node
        if reopen and cost < self.costs[node] - COST_TOLERANCE and not self._loops(parent, node):
            self.parents[node], self.edges[node], self.costs[node] = parent, edge, cost
            return node
        return ABSENT

    def _loops(self, parent: int, node: int) -> bool:
        """Where some cost is negative, a cheaper path may pass through the node itself."""
        while self.may_gain and parent != ABSENT and parent != node:
            parent = self.parents[parent]
            self.work += 2
        self.has_gaining_loop |= parent == node
        return parent == node

    def take_work(self) -> int:
        work, self.work = self.work, 0
        return work

    def trace(self, node: int, plan: Ints) -> None:
        self.backward.clear()
        while self.parents[node] != ABSENT:
            self.backward.append(self.edges[node])
            node = self.parents[node]
        plan.clear()
        while len(self.backward) > 0:
            edge = self.backward.pop()
            if edge >= 0:
                plan.append(edge)
            else:
                plan.extend(self.jumps[~edge])
