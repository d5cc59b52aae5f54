"""Tells a closed-world planner what is unknown or forbidden, by rewriting the domain.

A guard is an extra predicate that conditions must find false. Guard names hold a colon, which
no name in PDDL can.
"""

from dataclasses import replace
from typing import NamedTuple

from strips_planner_ros.execution.situation import Situation
from strips_planner_ros.execution.usage import Usage
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import (
    And,
    Atom,
    Delete,
    Effect,
    Exists,
    Forall,
    Formula,
    Not,
    Or,
    Parameter,
    conjunction,
)
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Action, Constraint, Domain, Problem, Signature
from strips_planner_ros.model.substitution import changed_key
from strips_planner_ros.validation.validator import Verdict, validate

_ABSENT = "robot:absent"


def _unknown(predicate: str) -> str:
    return f"unknown:{predicate}"


def _possibly(predicate: str) -> str:
    return f"possibly:{predicate}"


def _excluded(action: str) -> str:
    return f"excluded:{action}"


class Needed(NamedTuple):
    """The guards that a situation calls for."""

    predicates: frozenset[str]
    actions: frozenset[str]
    robots: bool

    @classmethod
    def by(cls, situation: Situation) -> "Needed":
        return cls(
            frozenset(atom.predicate for atom in situation.unknown),
            frozenset(step.action for step in situation.excluded),
            bool(situation.absent),
        )


def validate_surely(situation: Situation, plan: Plan, budget: Budget) -> Verdict:
    """It must work whatever the unknown facts are. The plain domain words a fault best."""
    verdict = validate(situation.problem, plan, budget)
    if verdict.valid and situation.unknown:
        guards = Guards(situation.problem.domain, Needed.by(situation))
        return validate(guards.problem(situation), plan, budget)
    return verdict


class Guards:
    """A guarded domain, which serves every situation that needs the same guards."""

    def __init__(self, domain: Domain, needed: Needed) -> None:
        self._needed, self._usage = needed, Usage(domain)
        self._derived = frozenset(name for name in domain.derived if self._is_doubtful(Atom(name)))
        extra = {
            **{_unknown(p): domain.predicates[p].parameters for p in sorted(needed.predicates)},
            **{_excluded(a): domain.actions[a].parameters for a in sorted(needed.actions)},
            **({_ABSENT: (Parameter("?robot"),)} if needed.robots else {}),
        }
        self.names = frozenset(extra)
        self.domain = self._guarded_domain(domain, extra) if extra else domain

    def _guarded_domain(self, domain: Domain, extra: dict[str, tuple[Parameter, ...]]) -> Domain:
        derived = {_possibly(p): domain.predicates[p].parameters for p in sorted(self._derived)}
        added = {name: Signature(name, types) for name, types in (extra | derived).items()}
        axioms = [replace(axiom, body=self._rewritten(axiom.body)) for axiom in domain.axioms]
        axioms += (
            replace(a, predicate=_possibly(a.predicate), body=self._rewritten(a.body, sure=False))
            for a in domain.axioms
            if a.predicate in self._derived
        )
        return replace(
            domain,
            predicates={**domain.predicates, **added},
            actions={name: self._action(action) for name, action in domain.actions.items()},
            axioms=tuple(sorted(axioms, key=lambda axiom: axiom.stratum)),
            constraints=tuple(map(self._constraint, domain.constraints)),
        )

    def problem(self, situation: Situation) -> Problem:
        problem = situation.problem
        if not self.names:
            return problem
        guards = (
            *(Atom(_unknown(atom.predicate), atom.arguments) for atom in situation.unknown),
            *(Atom(_excluded(step.action), step.arguments) for step in situation.excluded),
            *(Atom(_ABSENT, (robot,)) for robot in situation.absent),
        )
        return replace(
            problem,
            domain=self.domain,
            facts=problem.facts.union(guards),
            goal=self._rewritten(problem.goal),
            constraints=tuple(map(self._constraint, problem.constraints)),
        )

    def _is_doubtful(self, formula: Formula) -> bool:
        return not self._needed.predicates.isdisjoint(self._usage.names([formula]))

    def _rewritten(self, formula: Formula, *, sure: bool = True) -> Formula:
        """True where ``formula`` is known to hold; if not ``sure``, where it may hold."""
        match formula:
            case Atom(predicate, terms) if not sure and predicate in self._needed.predicates:
                return Or((formula, Atom(_unknown(predicate), terms)))
            case Atom(predicate, terms) if not sure and predicate in self._derived:
                return Atom(_possibly(predicate), terms)
            case Not(Atom(predicate, terms)) if sure and predicate in self._needed.predicates:
                return And((formula, Not(Atom(_unknown(predicate), terms))))
            case Not(part):
                return Not(self._rewritten(part, sure=not sure))
            case And(parts):
                return conjunction(self._rewritten(part, sure=sure) for part in parts)
            case Or(parts):
                return Or(tuple(self._rewritten(part, sure=sure) for part in parts))
            case Exists(_, body) | Forall(_, body):
                return replace(formula, body=self._rewritten(body, sure=sure))
        return formula

    def _constraint(self, constraint: Constraint) -> Constraint:
        modalities = (
            replace(modality, formulas=tuple(map(self._rewritten, modality.formulas)))
            for modality in constraint.modalities
        )
        return replace(constraint, modalities=tuple(modalities))

    def _action(self, action: Action) -> Action:
        variables = tuple(parameter.name for parameter in action.parameters)
        start = [self._rewritten(action.precondition)]
        start += (self._settled(effect, effect.condition) for effect in action.effects)
        start += (self._settled(effect, effect.start_condition) for effect in action.end_effects)
        end = [self._rewritten(action.end_condition)]
        end += (self._settled(effect, effect.condition) for effect in action.end_effects)
        if action.name in self._needed.actions:
            start.append(Not(Atom(_excluded(action.name), variables)))
        if self._needed.robots:
            start += (Not(Atom(_ABSENT, (variable,))) for variable in variables)
        return replace(
            action,
            precondition=conjunction(start),
            invariant=self._rewritten(action.invariant),
            end_condition=conjunction(end),
            effects=tuple(map(self._effect, action.effects)),
            end_effects=tuple(map(self._effect, action.end_effects)),
        )

    def _settled(self, effect: Effect, condition: Formula) -> Formula:
        """A step waits until it is known which of its conditional effects will happen."""
        if not self._is_doubtful(condition):
            return And()
        settled = Or((self._rewritten(condition), self._rewritten(Not(condition))))
        return Forall(effect.variables, settled) if effect.variables else settled

    def _effect(self, effect: Effect) -> Effect:
        """What a step makes true or false is no longer unknown."""
        resolved = (
            Delete(Atom(_unknown(name), terms))
            for name, terms in map(changed_key, effect.changes)
            if name in self._needed.predicates
        )
        return replace(effect, changes=(*effect.changes, *resolved))
