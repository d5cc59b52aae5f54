"""Metrics, durations and sizes at the edges of what the planners take."""

import pytest

from strips_planner_ros import api
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.errors import Source, UnsupportedError
from strips_planner_ros.pddl.reader import parse_plan
from strips_planner_ros.planners.forward import textbook
from strips_planner_ros.planners.solvers import child, sat
from strips_planner_ros.validation.validator import validate

FINISH = "(:action finish :effect (done))"
BONUS = "(:action bonus :precondition (not (p)) :effect (and (p) (increase (x) 3)))"


def task(actions, init="", rest="", predicates="", objects=0, goal="(done)"):
    return api.parse(
        f"""(define (domain d) (:predicates (done) (p) (q) {predicates})
          (:functions (x) (total-cost) (age ?o)) {actions})""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(f"o{n}" for n in range(objects))})
          (:init (= (x) 0) {init}) (:goal {goal}) {rest})""",
    )


def lasting(duration, condition="(and)"):
    return f"""(:durative-action work :duration {duration} :condition {condition}
      :effect (at end (done)))"""


@pytest.mark.parametrize("mode", ["optimal", "anytime"])
def test_a_step_that_only_improves_the_metric_is_taken(mode):
    problem = task(FINISH + BONUS, rest="(:metric maximize (x))")
    assert api.solve(problem, 30, **{mode: True}).plan.cost == 3


def test_anytime_improves_a_metric_that_is_not_linear():
    problem = task(FINISH + BONUS, rest="(:metric maximize (* (x) (x)))")
    assert api.solve(problem, 30, anytime=True).plan.cost == 9


def test_anytime_takes_a_metric_that_multiplies_the_time():
    problem = task(FINISH + BONUS, rest="(:metric minimize (* (total-time) (+ 1 (x))))")
    assert api.solve(problem, 30, anytime=True).plan.cost == 1


def loaded(change):
    actions = f"""(:action load :effect (and ({change} (x) 1) (increase (total-cost) 1)))
      (:action go :effect (and (done) (increase (total-cost) (+ 1 (x)))))"""
    return task(actions, rest="(:metric minimize (total-cost))")


def test_optimal_search_ends_where_a_cost_varies_but_is_never_negative():
    outcome = api.solve(loaded("increase"), 30, optimal=True)
    assert (outcome.optimal, outcome.plan.cost) == (True, 1)


def test_optimal_search_refuses_endless_states_where_a_cost_may_be_negative(monkeypatch):
    monkeypatch.setattr(textbook, "_MOST_EXHAUSTING_WORK", 1_000_000)
    with pytest.raises(UnsupportedError, match="less than nothing"):
        api.solve(loaded("decrease"), 30, optimal=True)


@pytest.mark.parametrize(
    ("actions", "rest"),
    [
        (FINISH + BONUS, "(:metric maximize (x))"),
        (
            f"{BONUS} (:action go :effect (and (done) (increase (total-cost) (x))))",
            "(:metric minimize (total-cost))",
        ),
    ],
)
def test_bdd_refuses_costs_that_gain_or_vary(actions, rest):
    with pytest.raises(UnsupportedError):
        api.solve(task(actions, rest=rest), planner="bdd")


def test_bdd_takes_a_long_chain_of_axioms():
    pytest.importorskip("oxidd")
    axioms = " ".join(f"(:derived (d{n + 1}) (or (q) (d{n})))" for n in range(400))
    problem = task(
        f"(:derived (d0) (p)) {axioms} (:action a :effect (p)) (:action b :effect (q))",
        predicates=" ".join(f"(d{n})" for n in range(401)),
        goal="(d400)",
    )
    assert api.solve(problem, planner="bdd").plan.cost == 1


def test_a_solver_that_crashes_is_not_out_of_memory(monkeypatch):
    pytest.importorskip("pysat")
    monkeypatch.setattr(sat, "run_solver", lambda _, request: child.run_solver("absent", request))
    outcome = api.solve(task(FINISH), planner="sat")
    assert outcome.status == "gave up"
    assert "failed: ModuleNotFoundError" in outcome.reason


@pytest.mark.parametrize(
    ("action", "duration"),
    [
        (lasting("(<= ?duration 0.0005)"), 0.0005),
        (lasting("(<= ?duration (x))"), 0),
        (lasting("(<= ?duration 5)"), 0.001),
        (lasting("(= ?duration (x))"), 0),
        (lasting("(= ?duration 0.00002)"), 0.00002),
        (lasting("(= ?duration (x))", "(over all (p))"), 0),
    ],
)
def test_a_short_duration_keeps_to_its_bounds(action, duration):
    (step,) = api.solve(task(action), 30).plan.steps
    assert (step.action, step.duration) == ("work", duration)


def test_an_invariant_binds_a_step_that_takes_time():
    problem = task(lasting("(= ?duration (+ 1 (x)))", "(over all (p))"))
    assert api.solve(problem, 30).status == "unsolvable"


@pytest.mark.parametrize(
    ("init", "constraint"),
    [
        ("(at 0.5 (p)) (at 3 (q))", "(hold-during 1 3 (p))"),
        ("(at 1 (p)) (at 3 (not (p)))", "(hold-during 1 3 (p))"),
        ("(at 0.9995 (p))", "(hold-during 1 3 (p))"),
        ("(at 2 (p)) (at 2 (q))", "(always (and (imply (p) (q)) (imply (q) (p))))"),
    ],
)
def test_timed_literals_may_fall_on_the_boundary_of_a_constraint(init, constraint):
    problem = task(lasting("(= ?duration 1)"), init, f"(:constraints {constraint})")
    assert api.solve(problem, 30).status == "solved"


def test_step_numbers_are_no_times_where_the_problem_has_none():
    problem = task(FINISH, rest="(:metric minimize (total-time))")
    plan = parse_plan(Source("plan", "0.0: (finish)\n1.0: (finish)"), problem)
    assert validate(problem, plan).cost == 2


@pytest.mark.parametrize(
    ("effect", "status"),
    [
        ("(increase (x) 1) (forall (?o) (increase (age ?o) 1)) (decrease (x) 2)", "solved"),
        ("(assign (x) 1) (forall (?o) (increase (age ?o) 1)) (assign (x) (+ 1 (x)))", "solved"),
        ("(assign (x) 1) (forall (?o) (increase (age ?o) 1)) (assign (x) 2)", "unsolvable"),
        ("(increase (x) 1) (forall (?o) (increase (age ?o) 1)) (assign (x) 1)", "unsolvable"),
    ],
)
def test_updates_of_one_fluent_in_one_step_must_commute(effect, status):
    action = f"(:action tick :effect (and (done) {effect}))"
    problem = task(action, "(= (age o0) 0)", objects=1, goal="(and (done) (> (age o0) (* 0 (x))))")
    assert api.solve(problem, 30).status == status


def test_predicates_without_facts_take_no_room_for_each_object():
    names = [f"(r{n} ?a ?b ?c)" for n in range(200)]
    actions = (
        f"(:action a{n} :parameters (?a ?b ?c) :precondition {name} :effect (done))"
        for n, name in enumerate(names)
    )
    problem = task(" ".join(actions), "(r0 o1 o2 o3)", predicates=" ".join(names), objects=10_000)
    assert api.Engine().solve(problem, budget=Budget(memory_limit=20)).status == "solved"
