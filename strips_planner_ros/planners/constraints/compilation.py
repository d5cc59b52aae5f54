"""From a problem with constraints and preferences to one without.

Hard constraints are compiled exactly. Preferences are compiled in one of two ways: ``Priced``
charges for each violation, and ``Switched`` lets each request say which of them are hard.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from strips_planner_ros.model.formulas import (
    TRUE,
    And,
    Assignment,
    Atom,
    Delete,
    Effect,
    Expression,
    Fluent,
    Formula,
    IsViolated,
    Not,
    Operation,
    Or,
    conjunction,
)
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Action, Constraint, Metric, Problem
from strips_planner_ros.model.substitution import counted_preferences, substitute
from strips_planner_ros.planners.constraints.automata import Automata, Automaton
from strips_planner_ros.planners.constraints.draft import Draft, Variables, for_all
from strips_planner_ros.planners.constraints.watching import Watch, Weaver
from strips_planner_ros.validation.normal_form import normal_form, renamed
from strips_planner_ros.validation.trajectory import Instance, all_bindings, condition_of

#: A preference with more instances than this is charged for in one step.
_MOST_SETTLED_SINGLY = 64


def instance_count(problem: Problem, variables: Variables) -> int:
    return math.prod(len(problem.objects_of(variable.types)) for variable in variables)


def with_counters(expression: Expression, counters: Mapping[str, Fluent]) -> Expression:
    if isinstance(expression, IsViolated):
        return counters.get(expression.preference, 0.0)
    if isinstance(expression, Operation):
        left, right = (
            with_counters(expression.left, counters),
            with_counters(expression.right, counters),
        )
        return Operation(expression.operator, left, right)
    return expression


def _renamed(constraint: Constraint) -> Constraint:
    """With variables that no action has."""
    outer = renamed(constraint.variables)
    modalities = []
    for modality in constraint.modalities:
        own = renamed(modality.variables)
        names = {old: new.name for old, new in (outer | own).items()}
        formulas = tuple(normal_form(formula, names=names) for formula in modality.formulas)
        modalities.append(replace(modality, formulas=formulas, variables=tuple(own.values())))
    return replace(constraint, modalities=tuple(modalities), variables=tuple(outer.values()))


class Compilation:
    """``problem`` is the result. A preference that the metric does not count is left out."""

    def __init__(self, original: Problem) -> None:
        self._original = original
        self._draft = draft = Draft(original)
        self._counted = counted_preferences(original)
        self._counters: dict[str, Fluent] = defaultdict(lambda: draft.counter("violations"))
        self._watches: list[Watch] = []
        constraints = original.domain.constraints + original.constraints
        times = (time for c in constraints for modality in c.modalities for time in modality.times)
        self._automata = Automata(draft, max(times, default=0.0))
        for index, constraint in enumerate(constraints):
            if constraint.preference is None:
                hard = _renamed(constraint)
                draft.goals.append(for_all(hard.variables, self._follow(hard, TRUE)))
            elif constraint.preference in self._counted:
                self._add_preference(index, _renamed(constraint))
        for action in original.domain.actions.values():
            for wish in action.preferences:
                if wish.preference in self._counted:
                    self._add_wish(action, _renamed(wish))
        Weaver(draft, self._watches).weave()
        self._finish()
        self.problem = draft.problem(self._metric())

    def restore(self, plan: Plan) -> Plan:
        """The plan without its helper steps."""
        actions = self._original.domain.actions
        steps = tuple(step for step in plan.steps if step.action in actions)
        return plan if len(steps) == len(plan.steps) else Plan(steps)

    def _follow(self, constraint: Constraint, active: Formula) -> Formula:
        """Run the constraint's automata. Returns what they ask of the last state."""
        demands = []
        for modality in constraint.modalities:
            for automaton in self._automata.of(modality, constraint.variables):
                automaton = self._adapted(automaton, constraint)
                self._watches.append(Watch(automaton, active))
                if automaton.met != TRUE:
                    demands.append(for_all(modality.variables, automaton.met))
        return conjunction(demands)

    def _adapted(self, automaton: Automaton, constraint: Constraint) -> Automaton:
        return automaton

    def _add_preference(self, index: int, preference: Constraint) -> None:
        raise NotImplementedError

    def _add_wish(self, action: Action, wish: Constraint) -> None:
        """A preference in an action's condition is counted by the action."""
        draft = self._draft
        scope = action.parameters + wish.variables
        fails = Not(draft.definite(condition_of(wish.modalities), scope))
        woven = draft.actions[action.name]
        charge = Effect((self._violation(wish),), fails, wish.variables)
        draft.actions[action.name] = replace(woven, effects=(*woven.effects, charge))

    def _violation(self, preference: Constraint) -> Assignment:
        assert preference.preference
        return Assignment("increase", self._counters[preference.preference], 1.0)

    def _finish(self) -> None:
        """Add the helper steps that no automaton is to see."""

    def _metric(self) -> Metric | None:
        metric = self._original.metric
        return metric and replace(
            metric, expression=with_counters(metric.expression, self._counters)
        )


class Priced(Compilation):
    """Plans and their costs correspond exactly, after Keyder and Geffner (2009).

    The real steps end, and then each preference in turn is either collected or paid for.
    """

    def __init__(self, original: Problem) -> None:
        self._outcomes: list[tuple[Constraint, Atom]] = []
        super().__init__(original)

    def _adapted(self, automaton: Automaton, constraint: Constraint) -> Automaton:
        return self._automata.forgiving(automaton) if constraint.preference else automaton

    def _add_preference(self, index: int, preference: Constraint) -> None:
        met = self._draft.derived("met", preference.variables, self._follow(preference, TRUE))
        self._outcomes.append((preference, met))

    def _finish(self) -> None:
        if not self._outcomes:
            return
        draft, problem = self._draft, self._original
        acting = draft.predicate("acting")
        draft.facts.add(acting)
        for name, action in draft.actions.items():
            precondition = conjunction((action.precondition, acting))
            draft.actions[name] = replace(action, precondition=precondition)
        turn = draft.predicate("turn")
        ending = [Effect((Delete(acting), turn))]
        for preference, met in self._outcomes:
            charge = self._violation(preference)
            if instance_count(problem, preference.variables) > _MOST_SETTLED_SINGLY:
                ending.append(Effect((charge,), Not(met), preference.variables))
                continue
            for binding in all_bindings(problem, preference.variables, {}):
                is_met, following = substitute(met, binding), draft.predicate("turn")
                passing = (Delete(turn), following)
                draft.add_action(Action("collect", (), And((turn, is_met)), (Effect(passing),)))
                paying = Effect((*passing, charge))
                draft.add_action(Action("forgo", (), And((turn, Not(is_met))), (paying,)))
                turn = following
        draft.add_action(Action("end", (), conjunction((acting, *draft.goals)), tuple(ending)))
        draft.goals.append(turn)


class Switched(Compilation):
    """A fact switches each instance of a preference on, so one grounding serves every subset.

    Preferences in conditions have one switch for each name: ``Instance(name, ())``.
    """

    def __init__(self, original: Problem) -> None:
        self._switches: dict[int | str, Atom] = {}
        self._candidates: dict[int | str, Atom] = {}
        self._demands: dict[int | str, Formula] = {}
        self._variables: dict[int | str, Variables] = {}
        super().__init__(original)

    def demanding(self, wanted: Collection[Instance], known: Collection[Instance]) -> Problem:
        """The problem in which ``wanted`` are hard. They must be among the ``known``."""
        facts = [Atom(self._switches[key].predicate, objects) for key, objects in wanted]
        facts += [Atom(self._candidates[key].predicate, objects) for key, objects in known]
        goals = [
            substitute(self._demands[key], dict(zip(self._switches[key][1], objects, strict=True)))
            for key, objects in wanted
            if key in self._demands
        ]
        problem = self.problem
        return replace(
            problem, facts=problem.facts.union(facts), goal=conjunction((problem.goal, *goals))
        )

    def _switch(self, key: int | str, variables: Variables) -> Atom:
        if key not in self._switches:
            self._switches[key] = self._draft.predicate("on", variables)
            self._candidates[key] = self._draft.predicate("candidate", variables)
            self._variables[key] = variables
        return self._switches[key]

    def _add_preference(self, index: int, preference: Constraint) -> None:
        draft, switch = self._draft, self._switch(index, preference.variables)
        demand = self._follow(preference, switch)
        if demand != TRUE:
            demand = draft.derived("met", preference.variables, conjunction((switch, demand)))
        self._demands[index] = demand

    def _add_wish(self, action: Action, wish: Constraint) -> None:
        super()._add_wish(action, wish)
        assert wish.preference
        switch, actions = self._switch(wish.preference, ()), self._draft.actions
        demand = Or((Not(switch), for_all(wish.variables, condition_of(wish.modalities))))
        woven = actions[action.name]
        actions[action.name] = replace(
            woven, precondition=conjunction((woven.precondition, demand))
        )

    def _finish(self) -> None:
        """The grounder covers what some action could make true, though these never apply."""
        draft = self._draft
        decided = draft.predicate("decided")
        draft.facts.add(decided)
        for key, switch in self._switches.items():
            is_open = And((self._candidates[key], Not(decided)))
            draft.add_action(
                Action("switch", self._variables[key], is_open, (Effect((switch, decided)),))
            )
