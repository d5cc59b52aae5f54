import random
from dataclasses import replace

from hypothesis import example, given, settings
from hypothesis import strategies as st
from random_tasks import random_plan, random_problem

from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.model.plan import Plan, Step
from strips_planner_ros.pddl.reader import parse_domain, parse_plan, parse_problem
from strips_planner_ros.validation.ordering import Link, relax
from strips_planner_ros.validation.simulation import Simulation
from strips_planner_ros.validation.validator import judge

seeds = given(st.integers(0, 10**9))
quick = settings(max_examples=100, deadline=None, derandomize=True)


def result(problem, plan):
    simulation = Simulation(problem, plan)
    verdict = judge(simulation)
    values = {f: v for f, v in simulation.state.values.items() if f.function != "total-time"}
    return verdict.reason, verdict.cost, simulation.state.facts, values


def linearisation(ordering, chance):
    done = {}
    while len(done) < len(ordering.happenings):
        ready = [
            event
            for event, earlier in enumerate(ordering.predecessors)
            if event not in done and earlier <= done.keys()
        ]
        done[chance.choice([*ready, *ready[-1:] * 3])] = None
    return list(done)


def retimed(plan, ordering, times):
    at = {(h.kind, h.index): times[event] for event, h in enumerate(ordering.happenings)}
    return Plan(
        tuple(
            step._replace(
                start=at["start", i], duration=step.duration and at["end", i] - at["start", i]
            )
            for i, step in enumerate(plan.steps)
        )
    )


@quick
@seeds
def test_every_linearisation_of_a_sequential_plan_comes_to_the_same(seed):
    problem = random_problem(seed)
    plan = random_plan(problem, seed)
    ordering, chance = relax(problem, plan), random.Random(seed)
    for _ in range(5):
        order = linearisation(ordering, chance)
        shuffled = Plan(tuple(plan.steps[ordering.happenings[event].index] for event in order))
        assert result(problem, shuffled) == result(problem, plan)


@quick
@seeds
def test_every_linearisation_of_a_timed_plan_comes_to_the_same(seed):
    problem = random_problem(seed, durative=True)
    plan = random_plan(problem, seed, timed=True, length=6)
    ordering, chance = relax(problem, plan), random.Random(seed)
    assert all(max(earlier, default=-1) < i for i, earlier in enumerate(ordering.predecessors))
    for _ in range(0 if ordering.simultaneous else 5):
        times = {event: place / 8 for place, event in enumerate(linearisation(ordering, chance))}
        assert result(problem, retimed(plan, ordering, times)) == result(problem, plan)


@quick
@seeds
@example(63005)
def test_a_separated_order_lets_all_that_is_unordered_happen_at_once(seed):
    problem = random_problem(seed, durative=True)
    plan = random_plan(problem, seed, timed=True, length=6)
    ordering = relax(problem, plan, separated=True)
    times = []
    for earlier in ordering.predecessors:
        times.append(max((times[event] + 1 / 8 for event in earlier), default=0))
    if not ordering.simultaneous:
        assert result(problem, retimed(plan, ordering, times)) == result(problem, plan)


DOMAIN = """(define (domain yard) (:predicates (at ?r ?p) (open) (left) (right) (seen ?r))
  (:functions (total-cost) (fuel))
  (:action move :parameters (?r ?from ?to) :precondition (at ?r ?from)
    :effect (and (not (at ?r ?from)) (at ?r ?to) (increase (total-cost) 1)))
  (:action open :effect (open)) (:action shut :effect (not (open)))
  (:action look :parameters (?r) :precondition (open) :effect (seen ?r))
  (:action fill :effect (increase (fuel) 1))
  (:action test :precondition (>= (fuel) 0))
  (:durative-action cross :duration (= ?duration 2) :condition (over all (open)))
  (:durative-action lift-left :duration (= ?duration 2)
    :condition (over all (right)) :effect (at start (left)))
  (:durative-action lift-right :duration (= ?duration 2)
    :condition (over all (left)) :effect (at start (right))))"""


def task(plan, init="", rest="(:goal (and))"):
    text = f"""(define (problem p) (:domain yard) (:objects r1 r2 x y z)
        (:init (at r1 x) (at r2 x) (= (fuel) 0) {init}) {rest})"""
    problem = parse_problem(Source("problem", text), parse_domain(Source("domain", DOMAIN)))
    return problem, parse_plan(Source("plan", plan), problem)


def step_pairs(ordering):
    return {(a, b) for b, earlier in enumerate(ordering.predecessors) for a in earlier}


def test_robots_that_share_only_a_cost_are_independent():
    ordering = relax(*task("(move r1 x y) (move r2 x y) (move r1 y z)", rest="(:goal (at r1 z))"))
    assert step_pairs(ordering) == {(0, 2)}
    assert Link(0, Atom("at", ("r1", "y")), True, 2) in ordering.links
    assert Link(None, Atom("at", ("r2", "x")), True, 1) in ordering.links
    assert Link(2, Atom("at", ("r1", "z")), True, None) in ordering.links


def test_a_threat_waits_for_every_reader_and_a_second_producer_for_none():
    ordering = relax(*task("(open) (look r1) (open) (look r2) (shut)"))
    assert step_pairs(ordering) == {(0, 1), (0, 3), (0, 4), (1, 4), (2, 4), (3, 4)}


def test_a_constraint_orders_steps_that_are_otherwise_independent():
    never_together = "(:goal (and)) (:constraints (always (not (and (at r1 y) (at r2 y)))))"
    plan = "(move r1 x y) (move r1 y z) (move r2 x y)"
    assert (1, 2) not in step_pairs(relax(*task(plan)))
    assert (1, 2) in step_pairs(relax(*task(plan, rest=never_together)))


def test_a_step_stays_inside_its_time_window():
    ordering = relax(*task("6: (cross) [2]", "(at 5 (open)) (at 9 (not (open)))"))
    assert [h.kind for h in ordering.happenings] == ["timed", "start", "end", "timed"]
    assert all(event - 1 in ordering.predecessors[event] for event in (1, 2, 3))
    assert ordering.windows == {0: (5, 5), 3: (9, 9)}


def test_a_deadline_is_a_window():
    deadline = "(:goal (and)) (:constraints (within 7 (open)))"
    assert relax(*task("3: (open) 8: (shut)", rest=deadline)).windows == {0: (0, 7)}


def test_starts_that_need_each_other_are_simultaneous():
    assert relax(*task("0: (lift-left) [2] 0: (lift-right) [2]")).simultaneous == {(0, 1)}


def test_the_order_grows_in_proportion_to_the_plan():
    problem, _ = task("")
    plan = Plan((Step("fill"),) * 2000 + (Step("test"),) * 2000)
    ordering = relax(replace(problem, metric=None), plan)
    assert sum(map(len, ordering.predecessors)) < 20 * len(plan.steps)
    assert ordering.predecessors[-1] == {2000}
    assert ordering.predecessors[2000] == set(range(2000))
