"""A STRIPS task stated in Python, as operators with precondition, add and delete lists."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from strips_planner_ros.model.errors import Source, refusal
from strips_planner_ros.model.formulas import written
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.pddl.reader import parse_domain, parse_problem

_FACT = re.compile(r"\s*(not\s+)?((?:=|\w[\w-]*)(?:\s+\??\w[\w-]*)*)\s*", re.IGNORECASE)


class Operator(NamedTuple):
    """A fact is words, such as ``"on ?block table"``. A precondition may start with ``not``."""

    #: With its variables, such as ``"move ?block ?from ?to"``.
    name: str
    preconditions: Sequence[str] = ()
    add: Sequence[str] = ()
    delete: Sequence[str] = ()


def strips(operators: Iterable[Operator], initial: Iterable[str], goal: Iterable[str]) -> Problem:
    """Predicates and objects need no declaration."""
    arities: dict[str, int] = {}
    objects: dict[str, None] = {}

    def literals(facts: Iterable[str], prefix: str = "") -> list[str]:
        found = []
        for fact in [facts] if isinstance(facts, str) else facts:
            is_negated, (predicate, *terms) = _words(prefix + fact)
            arities.setdefault(predicate, len(terms))
            objects.update(dict.fromkeys(term for term in terms if term[0] != "?"))
            atom = written(predicate, *terms)
            found.append(written("not", atom) if is_negated else atom)
        return found

    actions = []
    for operator in operators:
        name, *variables = _words(operator.name)[1]
        needs = written("and", *literals(operator.preconditions))
        changes = written("and", *literals(operator.add), *literals(operator.delete, "not "))
        parameters = written(*variables)
        actions.append(
            f"(:action {name} :parameters {parameters}\n :precondition {needs}\n :effect {changes})"
        )
    state, wanted = written(":init", *literals(initial)), written("and", *literals(goal))
    declared = [written(p, *(f"?x{n}" for n in range(k))) for p, k in arities.items() if p != "="]
    parts = written(":constants", *objects), written(":predicates", *declared), *actions
    domain = parse_domain(Source("operators", "\n".join(("(define (domain strips)", *parts, ")"))))
    text = f"(define (problem strips) (:domain strips)\n{state}\n(:goal {wanted}))"
    return parse_problem(Source("task", text), domain)


def _words(fact: str) -> tuple[bool, list[str]]:
    if not (match := _FACT.fullmatch(fact)):
        hint = "write words with no parentheses, such as 'on ?block table'"
        raise refusal(f"cannot read the fact {fact!r}", hint)
    return bool(match[1]), match[2].lower().split()
