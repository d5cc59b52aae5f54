"""Starts, ends and timed changes, each as an instantaneous action."""

from collections import Counter, defaultdict
from collections.abc import Iterator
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
    Not,
    Or,
    conjunction,
    conjuncts,
)
from strips_planner_ros.model.problem import (
    Action,
    Metric,
    Modality,
    Problem,
    TimedChange,
)
from strips_planner_ros.model.substitution import changed_key, changing_names
from strips_planner_ros.planners.constraints.compilation import Priced
from strips_planner_ros.planners.constraints.draft import Draft
from strips_planner_ros.planners.temporal.durations import (
    DECIMALS,
    SEPARATION,
    Variant,
    names_read,
    variants,
    with_duration,
)
from strips_planner_ros.planners.temporal.overlap import Support, envelopes
from strips_planner_ros.planners.temporal.snap_table import (
    ENDING,
    ENVELOPE,
    EXACT,
    PHASE,
    RUNNING,
)


class Snaps:
    """``problem`` has neither time nor constraints. Its costs carry the times.

    A start costs the least duration, an end the greatest, and a timed change its time. The
    conditions of an end are the action's invariant, but for one derived fact marked ``ENDING``.
    """

    def __init__(self, original: Problem, parts: int) -> None:
        self._original = original
        self._draft = draft = Draft(original)
        self._clock = draft.counter("clock")
        self._timed = list(original.timed_changes)
        self._watchers: list[Effect] = []
        self._envelopes = envelopes(original.domain)
        #: By predicate, the flags that tell the search what it stands for.
        self.roles: dict[str, int] = {}
        #: By the predicate of a running action, those that its start asks for the invariant alone.
        self.held: dict[str, set[str]] = {}
        #: The action of each start and each instantaneous action.
        self.actions = {name: name for name, a in draft.actions.items() if a.duration is None}
        durative = [a for a in draft.actions.values() if a.duration is not None]
        self._is_settled = Support(original.domain, at_start=True).is_one_way
        self._changing = changing_names(original.domain, original.timed_changes)
        for action in durative:
            del draft.actions[action.name]
            for variant in variants(action, parts):
                self._split(variant)
        constraints = tuple(
            replace(c, modalities=tuple(u for m in c.modalities for u in self._untimed(m)))
            for c in original.constraints
        )
        self._chain_timed_changes()
        for name, action in draft.actions.items():
            draft.actions[name] = replace(action, effects=(*action.effects, *self._watchers))
        self.problem = replace(draft.problem(Metric(self._clock)), timed_changes=())
        if constraints:
            self.problem = Priced(replace(self.problem, constraints=constraints)).problem

    def move_to(self, problem: Problem) -> bool:
        """Take on another state and goal, unless more has changed."""
        old = self._original
        is_plain = not (
            problem.timed_changes or problem.constraints or self._timed or old.constraints
        )
        if not (is_plain and problem.domain is old.domain and problem.objects == old.objects):
            return False
        own = {f: value for f, value in self.problem.values.items() if f not in old.values}
        self._original = problem
        self.problem = replace(
            self.problem, facts=problem.facts, values={**problem.values, **own}, goal=problem.goal
        )
        return True

    def _costing(self, time: Expression) -> Assignment:
        return Assignment("increase", self._clock, time)

    def _split(self, variant: Variant) -> None:
        draft, action, parameters = self._draft, variant.action, variant.action.parameters
        running, predicates = (
            draft.predicate("running", parameters),
            self._original.domain.predicates,
        )
        self.roles[running.predicate] = (
            RUNNING | ENVELOPE * (action.name in self._envelopes) | EXACT * variant.reads_duration
        )
        first = [Effect((running, self._costing(variant.lower)))]
        last = [Effect((Delete(running), self._costing(variant.upper)))]
        if variant.reads_duration and names_read(variant.lower) & self._changing:
            length = draft.counter("length", parameters)
            first.append(Effect((Assignment("assign", length, variant.lower),)))
            last.append(Effect((Assignment("assign", length, 0.0),)))
            action = with_duration(action, variant.lower, length)
        elif variant.reads_duration:
            action = with_duration(action, variant.lower)
        for effect in action.end_effects:
            last += self._remembered(action, effect, first)
        ending: Formula = TRUE
        if action.end_condition != TRUE:
            ending = draft.derived("ending", parameters, And((running, action.end_condition)))
            self.roles[ending.predicate] = ENDING
        settled = [p for p in conjuncts(action.invariant) if self._is_settled(action.name, p)]
        asked = names_read(
            And((action.precondition, *(e.condition for e in (*first, *action.effects))))
        )
        self.held[running.predicate] = {
            name for name in names_read(And(tuple(settled))) - asked if name in predicates
        }
        may_start = conjunction((action.precondition, *settled, Not(running)))
        may_end = conjunction((running, action.invariant, ending))
        start = draft.add_action(Action("start", parameters, may_start, (*action.effects, *first)))
        draft.add_action(Action("end", parameters, may_end, tuple(last)))
        self.actions[start] = action.name

    def _remembered(self, action: Action, effect: Effect, first: list[Effect]) -> list[Effect]:
        """An end effect that asks about the past reads a fact which the start sets."""
        if effect.start_condition == effect.invariant == TRUE:
            return [effect]
        scope = action.parameters + effect.variables
        armed = self._draft.predicate("armed", scope)
        first.append(Effect((armed,), effect.start_condition, effect.variables))
        if effect.invariant != TRUE:
            lapse = Not(self._draft.definite(effect.invariant, scope))
            self._watchers.append(Effect((Delete(armed),), And((armed, lapse)), scope))
        condition = conjunction((armed, effect.invariant, effect.condition))
        return [
            Effect(effect.changes, condition, effect.variables),
            Effect((Delete(armed),), TRUE, effect.variables),
        ]

    def _before(self, time: float) -> Formula:
        """A fact that holds until ``time``."""
        fact = self._draft.predicate("before")
        if time > 0:
            self._draft.facts.add(fact)
            self._timed.append(TimedChange(round(time, DECIMALS + 2), Delete(fact)))
        return fact

    def _untimed(self, modality: Modality) -> Iterator[Modality]:
        """The delay of ``always-within`` is left to the validator."""
        operator, times, formula = modality.operator, modality.times, modality.formulas[0]

        def stated(operator: str, *formulas: Formula) -> Modality:
            return Modality(operator, formulas, (), modality.variables)

        if operator == "within":
            yield stated("sometime", And((formula, self._before(times[0] + SEPARATION))))
        elif operator == "always-within":
            yield stated("sometime-after", *modality.formulas)
        elif operator == "hold-after":
            yield stated("always", Or((self._before(times[0]), formula)))
        elif operator == "hold-during":
            is_over = Not(self._before(times[1]))
            yield stated("always", Or((self._before(times[0]), is_over, formula)))
        else:
            yield modality

    def _chain_timed_changes(self) -> None:
        """Those of one atom or fluent follow each other; the network orders the rest.

        A constraint must see no state between simultaneous changes, so those share a chain.
        """
        counts = Counter(timed.time for timed in self._timed if self._original.constraints)
        joined = {changed_key(timed.change) for timed in self._timed if counts[timed.time] > 1}
        chains: dict[Atom | Fluent | None, dict[float, list[TimedChange]]] = defaultdict(dict)
        for timed in sorted(self._timed, key=lambda timed: timed.time):
            key = changed_key(timed.change)
            chains[None if key in joined else key].setdefault(timed.time, []).append(timed)
        for chain in chains.values():
            phases = [self._draft.predicate("phase") for _ in range(len(chain) + 1)]
            self.roles |= {phase.predicate: PHASE for phase in phases}
            self._draft.facts.add(phases[0])
            for index, (time, group) in enumerate(chain.items()):
                passing = Delete(phases[index]), phases[index + 1], self._costing(float(time))
                effect = Effect((*(timed.change for timed in group), *passing))
                self._draft.add_action(Action("timed", (), phases[index], (effect,)))
