"""Which operators apply in a state, and the state that each leads to."""

import math

from strips_planner_ros.kernels.bits import Bits, exclude, has, include, overwrite
from strips_planner_ros.kernels.intrinsics import bits_of, float_of, lowest_bit
from strips_planner_ros.kernels.structs import Floats, Ints, Shared, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT
from strips_planner_ros.model.arithmetic import UNDEFINED, difference
from strips_planner_ros.task.expressions import ASSIGN, DECREASE, assigned, evaluate, satisfies
from strips_planner_ros.task.literals import all_hold, fact_of, holds, is_negative, positive
from strips_planner_ros.task.task import Task


@struct
class Progression(Struct):
    """One for each thread, as it holds scratch space."""

    task: Shared[Task]
    triggered: Ints
    assignments: Ints
    amounts: Floats
    #: By word, the place of its first update among ``assignments``, unless that has another's.
    first_updates: Ints
    stack: Floats
    unmet: Ints
    derived: Ints
    #: By fact, the axiom that derived it when it last held.
    reasons: Ints

    def start(self, task: Task, state: Bits) -> None:
        """Serve ``task``, and make ``state`` its initial state."""
        self.task = task
        self.reasons.fill(task.fact_count, ABSENT)
        self.first_updates.fill(task.width, 0)
        overwrite(state, task.initial.whole())
        self.derive(state)

    def work(self) -> int:
        """About what it takes to apply an operator and look its state up."""
        task = self.task
        effects = (task.first_axiom - task.operator_count) // max(task.operator_count, 1)
        derived = len(task.axiom_watchers.items) + 10 * len(task.rules.comparisons)
        return 60 + 3 * task.width + 4 * effects + 2 * derived

    def is_goal(self, state: Bits) -> bool:
        return all_hold(state, self.task.goal.whole())

    def is_applicable(self, operator: int, state: Bits) -> bool:
        return all_hold(state, self.task.rules.conditions[operator])

    def add_applicable(self, state: Bits, operators: Ints) -> int:
        """Return the work done."""
        task = self.task
        tried = len(task.unanchored)
        for operator in task.unanchored:
            if self.is_applicable(operator, state):
                operators.append(operator)
        for word in range(task.fact_words):
            facts = state[word] & task.anchors[word]
            while facts:
                candidates = task.anchored[64 * word + lowest_bit(facts)]
                tried += len(candidates) + 2
                for operator in candidates:
                    if self.is_applicable(operator, state):
                        operators.append(operator)
                facts &= facts - 1
        return 4 * tried

    def apply(self, operator: int, state: Bits, successor: Bits) -> float:
        """Return the step's cost, or NaN if one of its numeric effects is undefined."""
        task, rules = self.task, self.task.rules
        self.triggered.clear()
        self.triggered.append(operator)
        for effect in range(task.first_effects[operator], task.first_effects[operator + 1]):
            if all_hold(state, rules.conditions[effect]):
                self.triggered.append(effect)
        overwrite(successor, state)
        cost = 0.0
        for rule in self.triggered:
            expression = rules.cost_expressions[rule]
            cost += rules.costs[rule] if expression == ABSENT else self.value(expression, state)
            for literal in rules.results[rule]:
                if is_negative(literal):
                    exclude(successor, fact_of(literal))
        for rule in self.triggered:
            for literal in rules.results[rule]:
                if not is_negative(literal):
                    include(successor, fact_of(literal))
        if task.width > task.fact_words and not self._update(state, successor):
            return UNDEFINED
        if task.fact_count > task.basic_count:
            self.derive(successor)
        return cost

    def value(self, expression: int, state: Bits) -> float:
        return evaluate(self.task.rules.expressions[expression], state, self.stack)

    def gap(self, comparison: int, state: Bits) -> float:
        sides = self.task.rules.comparisons[comparison]
        return difference(self.value(sides[2], state), self.value(sides[3], state))

    def derive(self, state: Bits) -> None:
        """Set the comparisons and the derived facts from the rest of the state."""
        task, rules = self.task, self.task.rules
        if task.fact_count == task.basic_count:
            return
        state[task.basic_count >> 6] &= (1 << (task.basic_count & 63)) - 1
        for word in range((task.basic_count >> 6) + 1, task.fact_words):
            state[word] = 0
        for comparison in range(len(rules.comparisons)):
            if satisfies(rules.comparisons[comparison][1], self.gap(comparison, state)):
                include(state, rules.comparisons[comparison][0])
        self.unmet.copy(task.axiom_needs.whole())
        self.derived.clear()
        for axiom, needs in enumerate(task.axiom_needs):
            if needs == 0:
                self._conclude(axiom, state)
        self._propagate(state)
        for literal in task.axiom_inputs:
            if holds(state, literal):
                self.derived.append(literal)
                self._propagate(state)

    def _conclude(self, axiom: int, state: Bits) -> None:
        fact = fact_of(self.task.rules.results[self.task.first_axiom + axiom][0])
        if not has(state, fact):
            include(state, fact)
            self.reasons[fact] = axiom
            self.derived.append(positive(fact))

    def _propagate(self, state: Bits) -> None:
        while len(self.derived) > 0:
            for axiom in self.task.axiom_watchers[self.derived.pop()]:
                self.unmet[axiom] -= 1
                if self.unmet[axiom] == 0:
                    self._conclude(axiom, state)

    def _update(self, state: Bits, successor: Bits) -> bool:
        rules = self.task.rules
        self.assignments.clear()
        self.amounts.clear()
        for rule in self.triggered:
            for number in rules.updates[rule]:
                assignment = rules.assignments[number]
                operator, word = assignment[0], assignment[1]
                amount = self.value(assignment[2], state)
                value = assigned(operator, float_of(successor[word]), amount)
                if math.isnan(value) or self._conflicts(operator, word, amount):
                    return False
                successor[word] = bits_of(value)
                self.assignments.append(number)
                self.amounts.append(amount)
        return True

    def _conflicts(self, operator: int, word: int, amount: float) -> bool:
        """Two updates of one variable must give the same in either order."""
        index = self.first_updates[word]
        if index < len(self.assignments):
            earlier = self.task.rules.assignments[self.assignments[index]]
            if earlier[1] == word:
                is_repeat = earlier[0] == operator == ASSIGN and self.amounts[index] == amount
                return max(earlier[0], operator) > DECREASE and not is_repeat
        self.first_updates[word] = len(self.assignments)
        return False
