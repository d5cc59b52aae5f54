"""Answers a formula, which may have variables, from the believed world."""

from strips_planner_ros.execution.context import Context
from strips_planner_ros.execution.views import Answer
from strips_planner_ros.model.errors import Source, refusal
from strips_planner_ros.model.formulas import Atom, Fluent, Formula, Not, Parameter
from strips_planner_ros.model.problem import Domain
from strips_planner_ros.model.substitution import free_variables, leaves
from strips_planner_ros.pddl.reader import parse_formula
from strips_planner_ros.validation.semantics import TooMuchWorkError

# A query runs on the thread that also answers `stop`.
MOST_CANDIDATES = 200_000
_MOST_DOUBTFUL_CANDIDATES = 20_000


def answer(text: str, context: Context, limit: float) -> Answer:
    """Raises ``ModelError``. It stops at one binding more than ``limit``, to show the excess."""
    state, world = context.evaluator.state, context.world
    formula = parse_formula(Source("query", text), state.problem, free_variables=True)
    names = free_variables(formula)
    kinds = _kinds(formula, state.problem.domain)
    variables = [
        Parameter(name, kinds[name]) if name in kinds else Parameter(name) for name in names
    ]
    try:
        with state.work_limit(MOST_CANDIDATES):
            if not names:
                return Answer(state.truth(formula))
            found = state.bindings(formula, variables, limit=limit + 1)
    except TooMuchWorkError:
        message = f"the query tries more than {MOST_CANDIDATES:,} combinations of objects"
        raise refusal(message, "name more of its objects") from None
    rows = tuple(tuple(binding.values()) for binding in found)
    read = context.usage.names([formula])
    is_closed = all(
        name in state.problem.domain.predicates and world.is_closed(name) for name in read
    )
    if rows or (is_closed and not any(key[0] in read for key in world.unknown())):
        return Answer(bool(rows), names, rows)
    try:
        with state.work_limit(_MOST_DOUBTFUL_CANDIDATES):
            possible = state.bindings(Not(formula), variables, failing=True, limit=1)
    except TooMuchWorkError:
        return Answer(None, names)
    return Answer(None if possible else False, names)


def _kinds(formula: Formula, domain: Domain) -> dict[str, tuple[str, ...]]:
    """A variable ranges over the type of the one place where it stands, or the narrowest."""
    kinds: dict[str, tuple[str, ...]] = {}
    for leaf, _ in leaves(formula):
        if isinstance(leaf, Atom | Fluent):
            signatures = domain.predicates if isinstance(leaf, Atom) else domain.functions
            for term, parameter in zip(leaf.arguments, signatures[leaf[0]].parameters, strict=True):
                wider = kinds.setdefault(term, parameter.types)
                if all(domain.supertypes[kind].intersection(wider) for kind in parameter.types):
                    kinds[term] = parameter.types
    return kinds
