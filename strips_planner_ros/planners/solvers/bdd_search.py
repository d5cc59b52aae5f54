"""Dijkstra's search, a whole set of states at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, reduce
from graphlib import TopologicalSorter
from operator import and_, or_
from typing import NamedTuple

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import BooleanOperator

from strips_planner_ros.planners.solvers.variable_order import variable_order
from strips_planner_ros.task.listing import Listing, Rule
from strips_planner_ros.task.literals import fact_of, is_negative, negative, positive

_BYTES_BY_NODE = 48
_CACHE_ENTRIES = 1 << 21
#: Relations are merged while the result stays below so many nodes.
_LARGEST_RELATION = 20_000
_DECIMALS = 9


class Relation(NamedTuple):
    """Ties the next values of the ``written`` facts to the present state."""

    function: BDDFunction
    written: frozenset[int]


def find_plan(listing: Listing, say: Callable[[str], None], megabytes: float) -> list[int] | bool:
    space = _Space(listing, megabytes)
    goal, closed = space.all_of(listing.goal), space.manager.false()
    operators = {op: space.relation(rules) for op, rules in listing.operators.items()}
    costs = {op: round(rules[0].cost, _DECIMALS) for op, rules in listing.operators.items()}
    by_cost = {
        cost: space.merged([operators[op] for op in operators if costs[op] == cost])
        for cost in set(costs.values())
    }
    facts = range(listing.basic_count)
    start = space.all_of(positive(f) if f in listing.initial else negative(f) for f in facts)
    frontier, layers = {0.0: start}, list[tuple[float, BDDFunction]]()
    while frontier:
        distance = min(frontier)
        states = frontier.pop(distance) & ~closed
        if not states.satisfiable():
            continue
        count = states.sat_count(2 * len(facts)) >> len(facts)
        say(
            f"layer {len(layers)}, cost {distance:g}: {count} states in {states.node_count()} nodes"
        )
        layers.append((distance, states))
        if (states & goal).satisfiable():
            return space.path(states & goal, layers, operators, costs)
        closed |= states
        for cost, relations in by_cost.items():
            reached = round(distance + cost, _DECIMALS)
            images = [space.image(states, relation) for relation in relations]
            frontier[reached] = reduce(or_, images, frontier.get(reached, space.manager.false()))
    return True


class _Space:
    """Each fact has a variable, and beside it one for its next value."""

    def __init__(self, listing: Listing, megabytes: float) -> None:
        capacity = min(int(megabytes * 2**20 / _BYTES_BY_NODE), 2**31)
        self.manager = BDDManager(capacity, min(_CACHE_ENTRIES, capacity), 1)
        self.manager.add_vars(2 * listing.basic_count)
        self._places = {fact: 2 * place for place, fact in enumerate(variable_order(listing))}
        self._bodies = defaultdict(list)
        for axiom in listing.axioms:
            self._bodies[fact_of(axiom.results[0])].append(axiom.conditions)
        self._now = cache(self._function_of)
        self._cube, self._renaming = cache(self._cube_of), cache(self._renaming_of)
        # From the bottom up, since a long chain of axioms would overflow the stack.
        needs = {
            f: [fact_of(n) for body in bodies for n in body] for f, bodies in self._bodies.items()
        }
        for fact in TopologicalSorter(needs).static_order():
            self._now(fact)

    def _function_of(self, fact: int) -> BDDFunction:
        if fact in self._places:
            return self.manager.var(self._places[fact])
        return reduce(or_, map(self.all_of, self._bodies[fact]), self.manager.false())

    def _next(self, fact: int) -> BDDFunction:
        return self.manager.var(self._places[fact] + 1)

    def _conjunction(self, parts: Iterable[BDDFunction]) -> BDDFunction:
        lowest_first = sorted(parts, key=lambda part: -(part.node_level() or 0))
        return reduce(and_, lowest_first, self.manager.true())

    def _cube_of(self, facts: frozenset[int]) -> BDDFunction:
        return self._conjunction(map(self._now, facts))

    def _renaming_of(self, facts: frozenset[int]) -> object:
        return BDDFunction.make_substitution((self._places[f] + 1, self._now(f)) for f in facts)

    def all_of(self, literals: Iterable[int]) -> BDDFunction:
        return self._conjunction(
            ~self._now(fact_of(n)) if is_negative(n) else self._now(fact_of(n)) for n in literals
        )

    def relation(self, rules: list[Rule]) -> Relation:
        causes: dict[int, BDDFunction] = defaultdict(self.manager.false)
        for rule in rules:
            fires = self.all_of(() if rule is rules[0] else rule.conditions)
            for literal in rule.results:
                causes[literal] |= fires
        written = frozenset(map(fact_of, causes))
        values = (
            self._next(f).equiv(causes[positive(f)] | self._now(f) & ~causes[negative(f)])
            for f in written
        )
        return Relation(self.all_of(rules[0].conditions) & self._conjunction(values), written)

    def merged(self, relations: list[Relation]) -> list[Relation]:
        finished = []
        while len(relations) > 1:
            pairs, relations = (
                zip(relations[::2], relations[1::2], strict=False),
                relations[len(relations) // 2 * 2 :],
            )
            for one, other in pairs:
                written = one.written | other.written
                function = self._framed(one, written) | self._framed(other, written)
                if function.node_count() < _LARGEST_RELATION:
                    relations.append(Relation(function, written))
                else:
                    finished += [one, other]
        return finished + relations

    def _framed(self, relation: Relation, written: frozenset[int]) -> BDDFunction:
        kept = (self._next(fact).equiv(self._now(fact)) for fact in written - relation.written)
        return relation.function & self._conjunction(kept)

    def image(self, states: BDDFunction, relation: Relation) -> BDDFunction:
        cube = self._cube(relation.written)
        following = states.apply_exists(BooleanOperator.AND, relation.function, cube)
        return following.substitute(self._renaming(relation.written))  # type: ignore[arg-type]

    def path(
        self,
        ends: BDDFunction,
        layers: list[tuple[float, BDDFunction]],
        operators: dict[int, Relation],
        costs: dict[int, float],
    ) -> list[int]:
        """Walk back from one of ``ends``, each time to a state of an earlier layer."""
        plan: list[int] = []
        while len(layers) > 1:
            values, (distance, _) = ends.pick_cube() or [], layers[-1]
            state = {fact: bool(values[place]) for fact, place in self._places.items()}
            ends, operator, index = next(
                (before, operator, index)
                for operator, relation in operators.items()
                for index, (earlier, states) in enumerate(layers[:-1])
                if abs(earlier + costs[operator] - distance) < 10.0 ** (1 - _DECIMALS)
                and (before := self._before(state, relation, states)).satisfiable()
            )
            plan.insert(0, operator)
            layers = layers[: index + 1]
        return plan

    def _before(
        self, state: dict[int, bool], relation: Relation, among: BDDFunction
    ) -> BDDFunction:
        def having(facts: Iterable[int], variable: Callable[[int], BDDFunction]) -> BDDFunction:
            return self._conjunction(variable(f) if state[f] else ~variable(f) for f in facts)

        possible = relation.function & having(relation.written, self._next)
        if not possible.satisfiable():
            return possible
        return possible & having(state.keys() - relation.written, self._now) & among
