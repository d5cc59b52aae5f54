"""The changes to the initial state that might make a plan possible, the likeliest first."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from strips_planner_ros.analysis.reach import Reach
from strips_planner_ros.grounding.normal_form import negation_normal_form
from strips_planner_ros.model.formulas import (
    OBJECT,
    And,
    Assignment,
    Atom,
    Change,
    Comparison,
    Delete,
    Exists,
    Fluent,
    Forall,
    Formula,
    Not,
    Or,
    Parameter,
    conjuncts,
)
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.model.substitution import changed_key, free_variables, leaves, substitute
from strips_planner_ros.planners.temporal.durations import changes_in
from strips_planner_ros.validation.trajectory import all_bindings

#: From one condition of one action.
_MOST_SUSPECTS = 3000


def suspects(reach: Reach) -> tuple[list[Change], list[Change]]:
    """Those that the goal lacks, or an action that has all else it can; then the others read."""
    problem = reach.problem
    demands = [((), problem.goal)] + [
        (action.parameters + effect.variables, And((action.precondition, effect.condition)))
        for action in problem.domain.actions.values()
        for effect in action.effects
        if effect is action.effects[0] or effect.condition != And()
    ]
    lacking = dict.fromkeys(c for demand in demands for c in _near_misses(reach, *demand))
    read = {(changed_key(c)[0], type(c)) for _, f in demands for c, _ in _mentions(problem, f, ())}
    largest = max(map(abs, problem.values.values()), default=0.0)
    others: list[Change] = [a for a in sorted(reach.atoms - problem.facts) if (a[0], Atom) in read]
    others += [Delete(atom) for atom in sorted(problem.facts) if (atom[0], Delete) in read]
    others += [
        Assignment("assign", fluent, value)
        for value in (10 * max(largest, 10.0), 0.0)
        for fluent in problem.values
        if (fluent.function, Assignment) in read and problem.values[fluent] != value
    ]
    others = [
        c for c in others if c not in lacking and changed_key(c)[0] not in problem.domain.derived
    ]
    habits = Habits(problem)
    return habits.ranked(list(lacking)), habits.ranked(others)


def _near_misses(
    reach: Reach, variables: tuple[Parameter, ...], condition: Formula
) -> Iterator[Change]:
    state, problem = reach.state, reach.problem
    parts = conjuncts(negation_normal_form(condition))
    relaxed = list(map(reach.relaxed, parts))
    for index, part in enumerate(parts):
        if relaxed[index] == And():
            continue
        rest = And(())
        for other in (*relaxed[:index], *relaxed[index + 1 :]) if variables else ():
            if state.holds(Exists(variables, more := And((*rest.parts, other)))):
                rest = more
        used = [variable for variable in variables if variable.name in free_variables(part)]
        hidden = tuple(variable for variable in variables if variable not in used)
        miss = And((Exists(hidden, rest), Not(relaxed[index])))
        for binding in state.bindings(miss, used, limit=_MOST_SUSPECTS):
            for change, scope in _mentions(problem, substitute(part, binding), ()):
                free = [v for v in scope if v.name in changed_key(change).arguments]
                for case in islice(all_bindings(problem, free, {}), _MOST_SUSPECTS):
                    ground = substitute(change, case)
                    is_true = changed_key(ground) in problem.facts
                    if not isinstance(ground, Assignment) and is_true == isinstance(ground, Delete):
                        yield ground


def _mentions(
    problem: Problem, formula: Formula, scope: tuple[Parameter, ...], seen: tuple[str, ...] = ()
) -> Iterator[tuple[Change, tuple[Parameter, ...]]]:
    """Each change that could help the formula, with the variables that are quantified in it."""
    match normal := negation_normal_form(formula):
        case And(parts) | Or(parts):
            for part in parts:
                yield from _mentions(problem, part, scope, seen)
        case Exists(variables, body) | Forall(variables, body):
            yield from _mentions(problem, body, scope + variables, seen)
        case Atom(name, terms) | Not(Atom(name, terms)) if name in problem.domain.derived:
            for axiom in problem.domain.axioms:
                if axiom.predicate == name and name not in seen:
                    binding = dict(zip(dict(axiom.parameters), terms, strict=True))
                    body = substitute(axiom.body, binding)
                    wanted = body if isinstance(normal, Atom) else Not(body)
                    yield from _mentions(problem, wanted, scope, (*seen, name))
        case Atom():
            yield normal, scope
        case Not(Atom() as atom):
            yield Delete(atom), scope
        case Comparison():
            for leaf, _ in leaves(normal):
                assert isinstance(leaf, Fluent)
                yield Assignment("assign", leaf, 0.0), scope


class Habits:
    """How a problem uses its predicates, which tells a likely change from an odd one."""

    def __init__(self, problem: Problem) -> None:
        moved, self._added = set[str](), set[str]()
        for action in problem.domain.actions.values():
            effects = changes_in(action.effects)
            own = {change.predicate for change in effects if isinstance(change, Atom)}
            moved |= own & {c.atom.predicate for c in effects if isinstance(c, Delete)}
            self._added |= own
        facts = problem.facts
        self._placed = {(name, terms[:-1]) for name, terms in facts if name in moved}
        self._usual = {(name, *pair) for name, terms in facts for pair in enumerate(terms)}
        self._typed = {
            name
            for name, signature in problem.domain.predicates.items()
            if all(types != (OBJECT,) for _, types in signature.parameters)
        }

    def is_double(self, change: Change) -> bool:
        """Whether it would put a thing in two places."""
        return isinstance(change, Atom) and (change[0], change[1][:-1]) in self._placed

    def ranked(self, changes: list[Change]) -> list[Change]:
        """First is what no action adds. Last is a second place, or an odd use of an object."""
        counts = Counter(changed_key(change)[0] for change in changes)

        def rank(change: Change) -> tuple[bool, bool, bool, int, str]:
            name, terms = changed_key(change)
            is_usual = all((name, *pair) in self._usual for pair in enumerate(terms))
            is_odd = not (is_usual or name in self._typed)
            return self.is_double(change), is_odd, name in self._added, counts[name], name

        return sorted(changes, key=rank)
