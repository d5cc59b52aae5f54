"""The task that planners search: what matters of the grounding, for one state and one goal."""

from strips_planner_ros.kernels.bits import include, words_for
from strips_planner_ros.kernels.intrinsics import float_of
from strips_planner_ros.kernels.library import kernel
from strips_planner_ros.kernels.structs import Bytes, Ints, Longs, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT, Rows
from strips_planner_ros.task.expressions import NEGATIVE, assigned_signs, possible_signs, sign_of
from strips_planner_ros.task.literals import fact_of, is_negative
from strips_planner_ros.task.rules import BASIC, Rules

#: Signs that have not settled after so many passes count as unknown.
_MOST_SIGN_PASSES = 16


@struct
class Task(Struct):
    """Rules are numbered operators first, then conditional effects, then axioms.

    Basic facts come before derived ones. A state is ``fact_words`` words of facts, then a
    word for each numeric variable: ``width`` words in all. Searches only read a task, so
    threads can share it.
    """

    rules: Rules
    operator_count: int
    first_axiom: int
    basic_count: int
    fact_count: int
    fact_words: int
    width: int
    #: Whether some step might cost less than nothing.
    may_gain: bool
    #: Its derived facts are left to ``Progression.derive``.
    initial: Longs
    goal: Ints
    #: Operator ``o`` owns the effects from ``first_effects[o]`` to ``first_effects[o + 1]``.
    first_effects: Ints
    #: What the grounding calls each fact and each operator, and each fact's predicate.
    atoms: Ints
    origins: Ints
    predicates: Ints

    #: By operator, whether it has been shown to be part of no plan.
    is_disabled: Bytes
    #: Each other operator is listed under one fact that it needs, or else in ``unanchored``.
    anchored: Rows
    anchors: Longs
    unanchored: Ints
    #: By literal, the axioms that need it. ``axiom_inputs`` are those that no axiom derives.
    axiom_watchers: Rows
    axiom_inputs: Ints
    axiom_needs: Ints
    keys: Ints
    values: Ints

    @kernel
    def index(self) -> None:
        self.is_disabled.pad(self.operator_count, 0)
        self._index_operators()
        self._index_axioms()
        self.may_gain = self._has_negative_cost()

    def _has_negative_cost(self) -> bool:
        rules, signs, are_known = self.rules, self.keys, False
        for rule, expression in enumerate(rules.cost_expressions):
            if expression == ABSENT:
                if rules.costs[rule] < 0.0:
                    return True
                continue
            are_known = are_known or self._find_signs(signs)
            if not are_known or (
                possible_signs(rules.expressions[expression], signs, self.values) & NEGATIVE
            ):
                return True
        return False

    def _find_signs(self, signs: Ints) -> bool:
        """By word, the signs that its variable may come to have. False if they do not settle."""
        rules = self.rules
        signs.fill(self.width, 0)
        for word in range(self.fact_words, self.width):
            signs[word] = sign_of(float_of(self.initial[word]))
        for _ in range(_MOST_SIGN_PASSES):
            is_settled = True
            for number in range(len(rules.assignments)):
                assignment = rules.assignments[number]
                old = signs[assignment[1]]
                amount = possible_signs(rules.expressions[assignment[2]], signs, self.values)
                signs[assignment[1]] = old | assigned_signs(assignment[0], old, amount)
                is_settled &= signs[assignment[1]] == old
            if is_settled:
                return True
        return False

    def is_strips(self) -> bool:
        """Negative conditions are allowed."""
        return len(self.rules.owners) == self.operator_count and self.width == self.fact_words

    def _index_operators(self) -> None:
        # A predicate with many facts, few of them true at the start, makes the best anchor.
        sizes, truths = self.axiom_needs, self.axiom_inputs
        sizes.clear()
        truths.clear()
        for fact, predicate in enumerate(self.predicates):
            sizes.pad(predicate + 1, 0)
            truths.pad(predicate + 1, 1)
            sizes[predicate] += 1
            truths[predicate] += (self.initial[fact >> 6] >> (fact & 63)) & 1
        self.keys.clear()
        self.values.clear()
        self.unanchored.clear()
        self.anchors.fill(words_for(self.fact_count), 0)
        for operator in range(self.operator_count):
            if self.is_disabled[operator]:
                continue
            anchor, rarity = -1, 0.0
            for literal in self.rules.conditions[operator]:
                predicate = self.predicates[fact_of(literal)]
                is_basic = fact_of(literal) < self.basic_count
                score = sizes[predicate] / truths[predicate] if is_basic else 0.1
                if not is_negative(literal) and score > rarity:
                    anchor, rarity = fact_of(literal), score
            if anchor < 0:
                self.unanchored.append(operator)
            else:
                include(self.anchors.whole(), anchor)
                self.keys.append(anchor)
                self.values.append(operator)
        self.anchored.group(self.keys, self.values, self.fact_count)

    def _index_axioms(self) -> None:
        rules = self.rules
        self.keys.clear()
        self.values.clear()
        self.axiom_needs.clear()
        self.axiom_inputs.clear()
        for axiom in range(self.first_axiom, len(rules)):
            self.axiom_needs.append(len(rules.conditions[axiom]))
            for literal in rules.conditions[axiom]:
                self.keys.append(literal)
                self.values.append(axiom - self.first_axiom)
        self.axiom_watchers.group(self.keys, self.values, 2 * self.fact_count)
        top = BASIC
        for stratum in rules.strata:
            top = max(top, stratum)
        # A derived fact is known to be false only once its whole stratum has been derived.
        for stratum in range(BASIC, top + 1):
            for literal in range(2 * self.fact_count):
                is_input = stratum <= 0 or is_negative(literal)
                is_read = len(self.axiom_watchers[literal]) > 0
                if is_input and is_read and rules.strata[fact_of(literal)] == stratum:
                    self.axiom_inputs.append(literal)
