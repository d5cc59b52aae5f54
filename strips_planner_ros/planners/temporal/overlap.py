"""What the schemas alone say about actions that overlap."""

from collections import defaultdict

from strips_planner_ros.model.formulas import (
    TRUE,
    And,
    Assignment,
    Atom,
    Delete,
    Equals,
    Formula,
    Not,
    conjunction,
    conjuncts,
)
from strips_planner_ros.model.problem import Action, Domain, Problem
from strips_planner_ros.model.substitution import changed_key, changing_names
from strips_planner_ros.planners.temporal.durations import (
    changes_in,
    names_read,
    reads_duration,
)


def envelopes(domain: Domain) -> set[str]:
    """The actions inside which others may have to run: they lend something, or wait for it."""
    needs = [part for a in domain.actions.values() for part in (a.precondition, a.invariant)]
    wanted = names_read(And(tuple(p for p in conjuncts(conjunction(needs)) if type(p) is not Not)))
    changing = changing_names(domain)
    return {n for n, a in domain.actions.items() if _lent(a) & wanted or _awaited(a) & changing}


def _lent(action: Action) -> set[str]:
    first, last = changes_in(action.effects), changes_in(action.end_effects)
    lent = {c.predicate for c in first if isinstance(c, Atom) and Delete(c) in last}
    return lent | {
        change.fluent.function
        for change in first
        if isinstance(change, Assignment)
        and change.operator != "decrease"
        and change.fluent in map(changed_key, last)
    }


def _awaited(action: Action) -> set[str]:
    given = (
        *conjuncts(action.precondition),
        *conjuncts(action.invariant),
        *changes_in(action.effects),
    )
    return names_read(And(tuple(p for p in conjuncts(action.end_condition) if p not in given)))


def samples_durations(domain: Domain) -> bool:
    """Whether some duration is both free and read."""
    return any(
        reads_duration(action)
        for action in domain.actions.values()
        if action.duration is not None and all(bound.operator != "=" for bound in action.duration)
    )


class Support:
    """Which starts may make whose invariants true, or which ends may make them false."""

    def __init__(self, domain: Domain, at_start: bool) -> None:
        self._derived = domain.derived
        self._writers: dict[tuple[str, bool], set[str]] = defaultdict(set)
        actions = [action for action in domain.actions.values() if action.duration is not None]
        for action in actions:
            for change in changes_in(action.effects if at_start else action.end_effects):
                truth = isinstance(change, Delete) != at_start
                self._writers[changed_key(change)[0], truth].add(action.name)
        self._depends = {
            action.name: set().union(*map(self._sources, conjuncts(action.invariant)))
            for action in actions
        }

    def _sources(self, condition: Formula) -> set[str]:
        names, truths = names_read(condition), [True, False]
        if names & self._derived:
            return set().union(*self._writers.values())
        if _is_literal(condition):
            truths = [not isinstance(condition, Not)]
        return set().union(*(self._writers[name, truth] for name in names for truth in truths))

    def is_one_way(self, action: str, condition: Formula) -> bool:
        """Whether what bears on this part of the invariant can be taken apart from the action."""
        found = list(self._sources(condition))
        for other in found:
            found += self._depends[other].difference(found)
        return action not in found


def _is_literal(formula: Formula) -> bool:
    return isinstance(formula.part if isinstance(formula, Not) else formula, Atom | Equals)


def is_serialisable(problem: Problem) -> bool:
    """Whether the happenings of any valid plan can be taken one by one, with every invariant true.

    Only then does a search over such sequences prove that there is no plan.
    """
    domain = problem.domain
    changing = changing_names(domain, problem.timed_changes)
    supports = Support(domain, at_start=True), Support(domain, at_start=False)
    for name, action in domain.actions.items():
        if any(effect.invariant != TRUE for effect in action.end_effects):
            return False
        for part in conjuncts(action.invariant):
            is_compound = names_read(part) & changing and not _is_literal(part)
            if is_compound or names_read(part) & domain.derived:
                return False
            if not all(support.is_one_way(name, part) for support in supports):
                return False
    return not (problem.constraints or samples_durations(domain))
