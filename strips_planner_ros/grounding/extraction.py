"""Copies what pruning kept into a task, with facts and variables numbered densely."""

import math

from strips_planner_ros.grounding.pruning import Pruning
from strips_planner_ros.kernels.bits import include, words_for
from strips_planner_ros.kernels.intrinsics import bits_of
from strips_planner_ros.kernels.meter import Meter
from strips_planner_ros.kernels.structs import Bytes, Floats, Ints, Shared, Span, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT, Interner
from strips_planner_ros.model.arithmetic import UNDEFINED
from strips_planner_ros.task.expressions import CONSTANT, after, constant_at, evaluate, is_constant
from strips_planner_ros.task.literals import fact_of, is_negative, opposite, positive
from strips_planner_ros.task.rules import BASIC, NOBODY
from strips_planner_ros.task.task import Task


@struct
class Extraction(Struct):
    pruning: Shared[Pruning]
    values: Shared[Floats]
    task: Shared[Task]
    #: The task's number for each fact, and its word for each variable that can change.
    facts: Ints
    words: Ints
    #: The last rule that each of the task's literals was a condition of.
    last_rules: Ints
    #: The last rule that had each literal among its results.
    last_causes: Ints
    row: Ints
    stack: Floats

    def run(
        self, pruning: Pruning, atoms: Interner, is_true: Bytes, values: Floats, task: Task
    ) -> None:
        """Number the facts and variables, and set the state and the goal."""
        self.pruning, self.values, self.task = pruning, values, task
        task.rules.clear()
        self.facts.fill(len(atoms), ABSENT)
        self._add_facts(atoms, True)
        task.basic_count = len(task.atoms)
        self._add_facts(atoms, False)
        task.fact_count = len(task.atoms)
        task.fact_words = words_for(task.fact_count)
        task.initial.fill(task.fact_words, 0)
        for fact in range(task.basic_count):
            if is_true[task.atoms[fact]]:
                include(task.initial.whole(), fact)
        self._add_variables()
        task.width = len(task.initial)
        for literal in pruning.goal:
            task.goal.append(self._literal(literal))

    def add_rules(self, meter: Meter) -> None:
        pruning, source, task = self.pruning, self.pruning.rules, self.task
        self.last_rules.fill(2 * task.fact_count, ABSENT)
        self.last_causes.fill(2 * task.fact_count, ABSENT)
        for rule, owner in enumerate(source.owners):
            if owner == rule and pruning.is_kept[rule]:
                meter.spend(50)
                self._add_operator(rule)
        task.operator_count = len(task.origins)
        for operator, origin in enumerate(task.origins):
            task.first_effects.append(len(task.rules))
            for effect in pruning.effects[origin]:
                meter.spend(20)
                if self._matters(effect) and not self._is_unconditional(effect):
                    self._add_rule(effect, operator)
        task.first_axiom = len(task.rules)
        task.first_effects.append(task.first_axiom)
        for rule, owner in enumerate(source.owners):
            if owner == NOBODY and self._matters(rule):
                meter.spend(20)
                self._add_rule(rule, NOBODY)
        for index in range(len(source.comparisons)):
            self._add_comparison(source.comparisons[index])
        task.index()

    def _add_facts(self, atoms: Interner, basic: bool) -> None:
        task = self.task
        for fact, stratum in enumerate(self.pruning.rules.strata):
            if (stratum == BASIC) == basic and self.pruning.is_kept_fact(fact):
                self.facts[fact] = len(task.atoms)
                task.atoms.append(fact)
                task.predicates.append(atoms[fact][0])
                task.rules.strata.append(stratum)

    def _add_variables(self) -> None:
        pruning, initial = self.pruning, self.task.initial
        self.words.fill(len(pruning.is_tracked), ABSENT)
        for variable, is_tracked in enumerate(pruning.is_tracked):
            can_change = False
            for rule in pruning.updaters[variable]:
                can_change |= pruning.unmet[rule] == 0
            if is_tracked and can_change:
                self.words[variable] = len(initial)
                value = self.values[variable]
                initial.append(bits_of(UNDEFINED if math.isnan(value) else value))

    def _literal(self, literal: int) -> int:
        return positive(self.facts[fact_of(literal)]) | literal & 1

    def _expression(self, expression: int) -> int:
        tokens, target = self.pruning.rules.expressions[expression], self.task.rules.expressions
        at = 0
        while at < len(tokens):
            token = tokens[at]
            if token == CONSTANT:
                target.push_constant(constant_at(tokens, at))
            elif token < 0:
                target.push_operation(token)
            elif self.words[token] == ABSENT:
                target.push_constant(self.values[token])
            else:
                target.push_variable(self.words[token])
            at = after(tokens, at)
        return target.finish()

    def _add_comparison(self, comparison: Span[int]) -> None:
        if self.facts[comparison[0]] != ABSENT:
            self.row.copy(comparison)
            self.row[0] = self.facts[comparison[0]]
            self.row[2] = self._expression(comparison[2])
            self.row[3] = self._expression(comparison[3])
            self.task.rules.comparisons.append(self.row.whole())

    def _matters(self, rule: int) -> bool:
        matters = self.pruning.is_numeric(rule)
        for literal in self.pruning.rules.results[rule]:
            matters |= self.facts[fact_of(literal)] != ABSENT
        return matters and self.pruning.unmet[rule] == 0

    def _is_unconditional(self, effect: int) -> bool:
        for literal in self.pruning.rules.conditions[effect]:
            if not self.pruning.is_constant(literal):
                return False
        return self.pruning.rules.cost_expressions[effect] == ABSENT and (
            self.pruning.rules.costs[effect] == 0.0
        )

    def _add_operator(self, rule: int) -> None:
        rules = self.task.rules
        for effect in self.pruning.effects[rule]:
            if self._matters(effect) and self._is_unconditional(effect):
                self._add_changes(effect)
        self._add_rule(rule, len(rules))
        self.task.origins.append(rule)

    def _add_changes(self, rule: int) -> None:
        source, rules = self.pruning.rules, self.task.rules
        for literal in source.results[rule]:
            if self.facts[fact_of(literal)] != ABSENT:
                rules.results.items.append(self._literal(literal))
        for number in source.updates[rule]:
            self.row.copy(source.assignments[number])
            self.row[1], self.row[2] = self.words[self.row[1]], self._expression(self.row[2])
            rules.updates.items.append(rules.assignments.intern(self.row.whole()))

    def _drop_overridden_deletes(self) -> None:
        """A fact that a rule both adds and deletes ends up true."""
        results, rule = self.task.rules.results, len(self.task.rules)
        self.row.copy(results.draft())
        results.abandon()
        for literal in self.row:
            self.last_causes[literal] = rule
        for literal in self.row:
            if not (is_negative(literal) and self.last_causes[opposite(literal)] == rule):
                results.items.append(literal)

    def _add_rule(self, rule: int, owner: int) -> None:
        source, rules = self.pruning.rules, self.task.rules
        for literal in source.conditions[rule]:
            if not self.pruning.is_constant(literal):
                condition = self._literal(literal)
                if self.last_rules[condition] != len(rules):
                    self.last_rules[condition] = len(rules)
                    rules.conditions.items.append(condition)
        self._add_changes(rule)
        self._drop_overridden_deletes()
        cost, expression = source.costs[rule], source.cost_expressions[rule]
        if expression != ABSENT:
            expression = self._expression(expression)
            cost = evaluate(rules.expressions[expression], self.task.initial.whole(), self.stack)
            if is_constant(rules.expressions[expression]):
                expression = ABSENT
        rules.close(owner, cost, expression)
