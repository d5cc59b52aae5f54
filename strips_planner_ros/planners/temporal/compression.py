"""Each durative action as one instantaneous action, for plans in which nothing has to overlap."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from strips_planner_ros.model.formulas import (
    FALSE,
    TOTAL_TIME,
    TRUE,
    And,
    Assignment,
    Atom,
    Change,
    Comparison,
    Delete,
    Effect,
    Exists,
    Expression,
    Fluent,
    Forall,
    Formula,
    Not,
    Operation,
    Or,
    conjunction,
    conjuncts,
)
from strips_planner_ros.model.plan import Plan, Step
from strips_planner_ros.model.problem import Action, Domain, Metric, Problem, Signature
from strips_planner_ros.model.substitution import changed_key, changing_names
from strips_planner_ros.planners.temporal.durations import (
    SEPARATION,
    Variant,
    names_read,
    rounded,
    variants,
    with_duration,
)
from strips_planner_ros.validation.changes import ADDITIVE
from strips_planner_ros.validation.semantics import State, bind

_CLOCK = Fluent("#clock")
_OPERATIONS = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}


class Compression:
    """Atoms are matched as they are written, so a plan that results still has to be validated."""

    def __init__(self, domain: Domain) -> None:
        self.original = domain
        self._variants: dict[str, Variant] = {}
        actions = {n: a for n, a in domain.actions.items() if a.duration is None}
        for action in domain.actions.values():
            for variant in variants(action, 2) if action.duration is not None else ():
                name = f"#{len(actions)}"
                self._variants[name] = variant
                actions[name] = replace(_whole(variant), name=name)
        functions = {**domain.functions, _CLOCK.function: Signature(_CLOCK.function)}
        self._domain = replace(domain, actions=actions, functions=functions)
        changing = changing_names(domain)
        bounds = (bound for v in self._variants.values() for bound in (v.lower, v.upper))
        self._lengths_vary = any(names_read(bound) & changing for bound in bounds)

    def problem(self, problem: Problem) -> Problem:
        """The sum of the durations stands in for the makespan."""
        metric = problem.metric or Metric(TOTAL_TIME)
        return replace(
            problem,
            domain=self._domain,
            values={**problem.values, _CLOCK: 0.0},
            metric=replace(metric, expression=_evaluated(metric.expression, {TOTAL_TIME: _CLOCK})),
        )

    def name_of(self, action: str) -> str:
        return self._variants[action].action.name if action in self._variants else action

    def restore(self, problem: Problem, plan: Plan) -> Plan:
        """The timed plan with one step after the other. ``problem`` is the compressed one."""
        state, steps, now = State(problem), [], 0.0
        for step in plan.steps:
            action = self._domain.actions[step.action]
            binding, name, length = bind(action, step), step.action, None
            if variant := self._variants.get(step.action):
                name, length = variant.action.name, state.value(variant.lower, binding)
                if not variant.reads_duration:
                    length = rounded(length, state.value(variant.upper, binding))
            if self._lengths_vary:
                state.apply(state.changes(action.effects, binding))
            steps.append(Step(name, step.arguments, now, length))
            now += (length or 0.0) + SEPARATION
        return Plan(tuple(steps))


def _whole(variant: Variant) -> Action:
    action = variant.action
    if variant.reads_duration:
        action = with_duration(action, variant.lower)
    first, last = _certain(action.effects), _certain(action.end_effects)
    started: dict[Any, Any] = {change.atom: FALSE for change in first if type(change) is Delete}
    for change in first:
        if isinstance(change, Atom):
            started[change] = TRUE
        elif isinstance(change, Assignment):
            started[change.fluent] = _result(change, started.get(change.fluent, change.fluent))
    last = [_evaluated(change, started) for change in last]
    conditional = [effect for effect in action.effects if not _is_certain(effect)]
    for effect in action.end_effects:
        if not _is_certain(effect):
            later = _evaluated(And((effect.invariant, effect.condition)), started)
            changes = tuple(_evaluated(change, started) for change in effect.changes)
            condition = conjunction((effect.start_condition, later))
            conditional.append(Effect(changes, condition, effect.variables))
    needed = _evaluated(And((action.invariant, action.end_condition)), started)
    precondition = dict.fromkeys((*conjuncts(action.precondition), *conjuncts(needed)))
    tick = Assignment("increase", _CLOCK, variant.lower)
    effects = (Effect((*_composed(first, last, started), tick)), *conditional)
    return Action(action.name, action.parameters, conjunction(precondition), effects)


def _is_certain(effect: Effect) -> bool:
    return effect == Effect(effect.changes)


def _certain(effects: tuple[Effect, ...]) -> list[Change]:
    return [change for effect in effects if _is_certain(effect) for change in effect.changes]


def _result(change: Assignment, old: Expression) -> Expression:
    if change.operator == "assign":
        return change.value
    return Operation(_OPERATIONS[change.operator], old, change.value)


def _composed(first: list[Change], last: list[Change], started: Mapping[Any, Any]) -> list[Change]:
    """What the end changes overrides the start, except that sums add up."""
    overridden = {changed_key(c) for c in first + last if not _is_sum(c)}
    overridden &= {changed_key(change) for change in last}
    return [change for change in first if changed_key(change) not in overridden] + [
        Assignment("assign", change.fluent, _result(change, started[change.fluent]))
        if isinstance(change, Assignment) and change.fluent in overridden & started.keys()
        else change
        for change in last
    ]


def _is_sum(change: Change) -> bool:
    return isinstance(change, Assignment) and change.operator in ADDITIVE


def _evaluated(item: Any, known: Mapping[Atom | Fluent, Formula | Expression]) -> Any:
    """With what is ``known`` in the place of the atoms and fluents that it reads."""
    match item:
        case Fluent():
            return known.get(item, item)
        case Not(part):
            return Not(_truth(part, known))
        case And(parts):
            return conjunction(_truth(part, known) for part in parts)
        case Or(parts):
            return Or(tuple(_truth(part, known) for part in parts))
        case Exists(variables, body) | Forall(variables, body):
            return type(item)(variables, _truth(body, known))
        case Comparison(operator, left, right) | Operation(operator, left, right):
            return type(item)(operator, _evaluated(left, known), _evaluated(right, known))
        case Assignment(operator, fluent, value):
            return Assignment(operator, fluent, _evaluated(value, known))
    return item


def _truth(formula: Formula, known: Mapping[Atom | Fluent, Formula | Expression]) -> Any:
    return known.get(formula, formula) if isinstance(formula, Atom) else _evaluated(formula, known)
