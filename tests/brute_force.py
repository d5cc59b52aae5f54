"""Uniform-cost search over the validator's semantics, and random tasks to try it on."""

import heapq
import math
import random
from dataclasses import replace
from itertools import count, product

from random_tasks import BASIC, DERIVED, FIXED, OBJECTS, Writer

from strips_planner_ros import api
from strips_planner_ros.model.formulas import And, Not
from strips_planner_ros.model.plan import Step
from strips_planner_ros.validation.semantics import State, bind

MOST_STATES = 400


def cheapest(problem):
    """The least total cost, infinity if there is no plan, or None if there are too many states."""
    serial, seen = count(), set()
    frontier = [(0.0, next(serial), problem.facts)]
    while frontier and len(seen) < MOST_STATES:
        cost, _, facts = heapq.heappop(frontier)
        if facts in seen:
            continue
        seen.add(facts)
        state = State(replace(problem, facts=facts))
        if state.holds(problem.goal):
            return cost
        for price, after in successors(state):
            heapq.heappush(frontier, (cost + price, next(serial), after))
    return None if frontier else math.inf


def cheapest_with_gains(problem):
    """By Bellman and Ford. None if there are too many states, or a loop gains."""
    edges, states = {}, [problem.facts]
    for facts in states:
        edges[facts] = list(successors(State(replace(problem, facts=facts))))
        states += {after for _, after in edges[facts]}.difference(states)
        if len(states) > MOST_STATES:
            return None
    costs = dict.fromkeys(states, math.inf) | {problem.facts: 0.0}
    for _ in states:
        before = dict(costs)
        for facts in states:
            for price, after in edges[facts]:
                costs[after] = min(costs[after], costs[facts] + price)
        if costs == before:
            goals = (f for f in states if State(replace(problem, facts=f)).holds(problem.goal))
            return min(map(costs.get, goals), default=math.inf)
    return None


def successors(state):
    for name, action in state.problem.domain.actions.items():
        for row in product(*(state.problem.objects_of(p.types) for p in action.parameters)):
            if state.holds(action.precondition, binding := bind(action, Step(name, row))):
                adds, deletes, costs = state.changes(action.effects, binding)
                yield (
                    sum(c.value for c in costs),
                    state.problem.facts.difference(deletes).union(adds),
                )


def with_reachable_goal(problem, seed):
    """The goal is what a random walk has changed."""
    facts, choose = problem.facts, random.Random(seed).choice
    for _ in range(8):
        states = [after for _, after in successors(State(replace(problem, facts=facts)))]
        facts = choose([after for after in states if after != facts] or [facts])
    changed = (*sorted(facts - problem.facts), *map(Not, sorted(problem.facts - facts)))
    return replace(problem, goal=And(changed))


class Logical(Writer):
    """Writes no numbers."""

    def condition(self, *arguments):
        condition = super().condition(*arguments)
        return self.condition(*arguments) if "<" in condition or ">" in condition else condition

    def effect(self, terms, depth):
        effect = super().effect(terms, depth)
        return self.effect(terms, depth) if "crease" in effect or "assign" in effect else effect


def _task(writer, axioms, actions, goal, reward=""):
    facts = " ".join(writer.atom(OBJECTS, BASIC | FIXED) for _ in range(7))
    bodies = (
        f"""(:action act{index} :parameters (?x - {writer.choice(["left", "object"])} ?y)
          :precondition {needs}
          :effect (and {effect} (increase (total-cost) {writer.choice([0, 1, 1, 2.5])})))"""
        for index, (needs, effect) in enumerate(actions)
    )
    problem = api.parse(
        f"""(define (domain random) (:types left right none) (:constants a - left)
          (:predicates (p) (q ?x) (r ?x ?y) (s ?x) (link ?x ?y) (low ?x) (path ?x ?y) (high ?x)
            (claimed))
          (:functions (total-cost)) {axioms} {" ".join(bodies)} {reward})""",
        f"""(define (problem random) (:domain random) (:objects b - left c - right)
          (:init {facts}) (:goal {goal}) (:metric minimize (total-cost)))""",
    )
    return with_reachable_goal(problem, goal) if writer.random.random() < 0.5 else problem


def strips_task(seed, with_reward=False):
    writer, terms = Writer(seed), ["?x", "?x", "?y", "a"]
    small = {"p": 0, "q": 1, "s": 1}

    def literals(terms, predicates, number):
        atoms = (writer.atom(terms, predicates) for _ in range(number))
        return " ".join(atom if writer.random.random() < 0.6 else f"(not {atom})" for atom in atoms)

    guards = ["", "", "(not (= ?x ?y))", "(link ?x ?y)"]
    actions = [
        (f"(and {literals(terms, small, 2)} {writer.choice(guards)})", literals(terms, small, 3))
        for _ in range(4)
    ]
    goal, reward = f"(and {literals(OBJECTS, small, 3)})", ""
    if with_reward:
        reward = f"""(:action claim :precondition (and (not (claimed)) {literals(["a"], small, 1)})
          :effect (and (claimed) (increase (total-cost) {writer.choice([-0.5, -2, -4])})))"""
    return _task(writer, "", actions, goal, reward)


def adl_task(seed, is_recursive=True):
    writer, terms, base = Logical(seed), ["?x", "?y", "a"], BASIC | FIXED
    own = {"low": 1, "path": 2} if is_recursive else {}
    axioms = f"""(:derived (low ?x - left) {writer.condition(["?x", "a"], 2, base, own)})
      (:derived (path ?x ?y) {writer.condition(["?x", "?y"], 2, base, own)})
      (:derived (high ?x) {writer.condition(["?x"], 2, base | {"low": 1, "path": 2})})"""
    actions = [
        (writer.condition(terms, 1), f"{writer.effect(terms, 2)} {writer.effect(terms, 1)}")
        for _ in range(4)
    ]
    depth = random.Random(seed).choice([0, 1, 2])
    goal = (
        f"(and {writer.condition(OBJECTS, depth, BASIC | DERIVED)} {writer.atom(OBJECTS, BASIC)})"
    )
    return _task(writer, axioms, actions, goal)
