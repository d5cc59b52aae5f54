"""Finds the part of a grounding that one state can reach and one goal can use."""

from strips_planner_ros.kernels.meter import Meter
from strips_planner_ros.kernels.structs import Bytes, Ints, Shared, Span, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT, Rows, contains
from strips_planner_ros.task.expressions import add_variables
from strips_planner_ros.task.literals import fact_of, negative, opposite, positive
from strips_planner_ros.task.rules import BASIC, NOBODY, Rules


@struct
class Pruning(Struct):
    rules: Shared[Rules]
    #: By literal, the rules that need it and those that make it hold.
    watchers: Rows
    achievers: Rows
    #: By operator, its conditional effects. By variable, the rules that update it.
    effects: Rows
    updaters: Rows
    #: By fact, its comparison.
    comparisons: Ints

    goal: Ints
    #: By literal.
    is_reached: Bytes
    is_needed: Bytes
    #: By rule. One that can fire has nothing unmet.
    unmet: Ints
    is_kept: Bytes
    #: By variable.
    is_tracked: Bytes
    literals: Ints
    variables: Ints
    kept: Ints

    def index(self, rules: Rules, variable_count: int, meter: Meter) -> None:
        self.rules = rules
        self.watchers.invert(rules.conditions, 2 * len(rules.strata))
        meter.spend(10 * len(rules))
        self.achievers.invert(rules.results, 2 * len(rules.strata))
        meter.spend(10 * len(rules))
        keys, values = self.literals, self.kept
        for rule, owner in enumerate(rules.owners):
            if owner != NOBODY and owner != rule:
                keys.append(owner)
                values.append(rule)
        self.effects.group(keys, values, len(rules))
        keys.clear()
        values.clear()
        for rule in range(len(rules)):
            for assignment in rules.updates[rule]:
                keys.append(rules.assignments[assignment][1])
                values.append(rule)
        self.updaters.group(keys, values, variable_count)
        self.comparisons.fill(len(rules.strata), ABSENT)
        for comparison in range(len(rules.comparisons)):
            self.comparisons[rules.comparisons[comparison][0]] = comparison

    def run(
        self, is_true: Bytes, goal: Ints, is_whole: bool, with_gains: bool, meter: Meter
    ) -> bool:
        """False if even the relaxation cannot reach the goal. ``Grounding.task`` has the flags."""
        self._reach(is_true, meter)
        for literal in goal:
            if not self.is_reached[literal]:
                return False
        self._settle(goal)
        self._unfold(goal)
        self._regress(is_whole, with_gains, meter)
        return True

    def is_constant(self, literal: int) -> bool:
        return not (self.is_reached[literal] and self.is_reached[opposite(literal)])

    def is_kept_fact(self, fact: int) -> bool:
        return self.is_needed[positive(fact)] != 0 or self.is_needed[negative(fact)] != 0

    def _reach(self, is_true: Bytes, meter: Meter) -> None:
        rules = self.rules
        self.is_reached.fill(2 * len(rules.strata), 0)
        self.literals.clear()
        for fact, stratum in enumerate(rules.strata):
            self._mark(positive(fact) if stratum == BASIC and is_true[fact] else negative(fact))
            if self.comparisons[fact] != ABSENT:
                self._mark(positive(fact))
        self.unmet.resize(len(rules))
        for rule, owner in enumerate(rules.owners):
            self.unmet[rule] = len(rules.conditions[rule]) + (owner != NOBODY and owner != rule)
        for rule, owner in enumerate(rules.owners):
            if len(rules.conditions[rule]) == 0 and (owner == NOBODY or owner == rule):
                self._fire(rule)
        for literal in self.literals:
            meter.spend(10 * len(self.watchers[literal]))
            for rule in self.watchers[literal]:
                self.unmet[rule] -= 1
                if self.unmet[rule] == 0:
                    self._fire(rule)

    def _mark(self, literal: int) -> None:
        if not self.is_reached[literal]:
            self.is_reached[literal] = 1
            self.literals.append(literal)

    def _fire(self, rule: int) -> None:
        for literal in self.rules.results[rule]:
            self._mark(literal)
        for effect in self.effects[rule]:
            self.unmet[effect] -= 1
            if self.unmet[effect] == 0:
                for literal in self.rules.results[effect]:
                    self._mark(literal)

    def _settle(self, goal: Ints) -> None:
        """A derived fact that follows from constants is one too, unless something negates it."""
        rules = self.rules
        self.kept.clear()
        for rule, owner in enumerate(rules.owners):
            if owner == NOBODY:
                self.kept.append(rule)
        for axiom in self.kept:
            literal = rules.results[axiom][0]
            if self.unmet[axiom] > 0 or self.is_constant(literal):
                continue
            is_certain = len(self.watchers[opposite(literal)]) == 0
            for condition in rules.conditions[axiom]:
                is_certain &= self.is_constant(condition)
            if is_certain and not contains(goal.whole(), opposite(literal)):
                self.is_reached[opposite(literal)] = 0
                for rule in self.watchers[literal]:
                    if rules.owners[rule] == NOBODY:
                        self.kept.append(rule)

    def _unfold(self, goal: Ints) -> None:
        """Replace a derived goal that has only one axiom by its conditions, to count them apart."""
        self.is_needed.fill(len(self.is_reached), 0)
        self.literals.copy(goal.whole())
        self.goal.clear()
        for literal in self.literals:
            if self.is_needed[literal] or self.is_constant(literal):
                continue
            self.is_needed[literal] = 1
            ways, axiom = 0, ABSENT
            for rule in self.achievers[literal]:
                if self.unmet[rule] == 0:
                    ways, axiom = ways + 1, rule
            if ways == 1 and self.rules.owners[axiom] == NOBODY:
                self.literals.extend(self.rules.conditions[axiom])
            else:
                self.goal.append(literal)

    def _regress(self, is_whole: bool, with_gains: bool, meter: Meter) -> None:
        rules = self.rules
        self.is_needed.fill(len(self.is_reached), 0)
        self.is_kept.fill(len(rules), 0)
        self.is_tracked.fill(len(self.updaters), 0)
        self.literals.clear()
        self.variables.clear()
        self.kept.clear()
        self._need(self.goal.whole(), 0)
        if with_gains:
            for rule, cost in enumerate(rules.costs):
                if cost < 0.0 or rules.cost_expressions[rule] != ABSENT:
                    self._keep_rule(rule)
        if is_whole:
            for literal in range(len(self.is_reached)):
                if rules.strata[fact_of(literal)] == BASIC and not self.is_constant(literal):
                    self.is_needed[literal] = 1
                    self.literals.append(literal)
        while len(self.literals) + len(self.variables) + len(self.kept) > 0:
            meter.spend(20)
            if len(self.kept) > 0:
                self._support(self.kept.pop())
            elif len(self.literals) > 0:
                self._achieve(self.literals.pop())
            else:
                variable = self.variables.pop()
                if not self.is_tracked[variable]:
                    self.is_tracked[variable] = 1
                    self._keep(self.updaters[variable])

    def _need(self, literals: Span[int], flip: int) -> None:
        for literal in literals:
            if not self.is_needed[literal ^ flip] and not self.is_constant(literal):
                self.is_needed[literal ^ flip] = 1
                self.literals.append(literal ^ flip)

    def _keep(self, rules: Span[int]) -> None:
        for rule in rules:
            self._keep_rule(rule)

    def _keep_rule(self, rule: int) -> None:
        if self.unmet[rule] == 0 and not self.is_kept[rule]:
            self.is_kept[rule] = 1
            self.kept.append(rule)

    def _achieve(self, literal: int) -> None:
        rules = self.rules
        self._keep(self.achievers[literal])
        for rule in self.achievers[opposite(literal)]:
            # An axiom or a conditional effect that works against it has to be avoidable.
            if rules.owners[rule] != rule and self.unmet[rule] == 0:
                self._need(rules.conditions[rule], 1)
        comparison = self.comparisons[fact_of(literal)]
        if comparison != ABSENT:
            for side in range(2, 4):
                add_variables(
                    rules.expressions[rules.comparisons[comparison][side]], self.variables
                )

    def _support(self, rule: int) -> None:
        rules, owner = self.rules, self.rules.owners[rule]
        self._need(rules.conditions[rule], 0)
        if owner == rule:
            for effect in self.effects[rule]:
                if self.unmet[effect] == 0 and self.is_numeric(effect):
                    self._need(rules.conditions[effect], 0)
                    self._need(rules.conditions[effect], 1)
                    self._track(effect)
            self._track(rule)
        elif owner != NOBODY:
            self._keep(rules.owners.span(rule, rule + 1))

    def is_numeric(self, rule: int) -> bool:
        """Such an effect decides what its operator costs, and whether it is defined at all."""
        rules = self.rules
        has_cost = rules.costs[rule] != 0.0 or rules.cost_expressions[rule] != ABSENT
        return has_cost or len(rules.updates[rule]) > 0

    def _track(self, rule: int) -> None:
        rules = self.rules
        if rules.cost_expressions[rule] != ABSENT:
            add_variables(rules.expressions[rules.cost_expressions[rule]], self.variables)
        for assignment in rules.updates[rule]:
            self.variables.append(rules.assignments[assignment][1])
            add_variables(rules.expressions[rules.assignments[assignment][2]], self.variables)
