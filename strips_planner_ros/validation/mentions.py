"""The ground atoms and fluents on which a formula's truth could turn, whatever the state."""

from collections.abc import Iterable
from itertools import product

from strips_planner_ros.model.formulas import Equals, Expression, Formula, Parameter
from strips_planner_ros.model.substitution import leaves
from strips_planner_ros.validation.store import Row, Store
from strips_planner_ros.validation.terms import Env, compile_terms

Key = tuple[str, Row]
"""Equal to the atom or the fluent of that name and arguments."""


class Mentions:
    """``derived`` are the derived predicates that occur: with one, any change may matter."""

    def __init__(
        self,
        store: Store,
        fixed: frozenset[str],
        items: Iterable[tuple[Formula | Expression, tuple[Parameter, ...]]],
    ) -> None:
        problem, self._paced = store.problem, store.paced
        self.derived: set[str] = set()
        self._plain = []
        self._quantified = []
        for leaf, variables in dict.fromkeys(found for item in items for found in leaves(*item)):
            if isinstance(leaf, Equals) or leaf[0] in fixed:
                continue
            name, terms = leaf
            own = {v.name: problem.objects_of(v.types) for v in variables if v.name in terms}
            if name in problem.domain.derived:
                self.derived.add(name)
            elif own:
                self._quantified.append((name, terms, own))
            else:
                self._plain.append((name, compile_terms(terms)))

    def keys(self, env: Env) -> list[Key]:
        keys = [(name, row(env)) for name, row in self._plain]
        for name, terms, own in self._quantified:
            columns = [own[term] if term in own else (env.get(term, term),) for term in terms]
            rows: Iterable[Row] = self._paced(product(*columns))
            if sum(term in own for term in terms) > len(own):
                rows = (r for r in rows if r == tuple(r[terms.index(term)] for term in terms))
            keys += [(name, row) for row in rows]
        return keys
