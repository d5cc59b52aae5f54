"""Validation keeps to a budget, and does not cost a planner the plan that it found in time."""

from threading import Event

import pytest

from strips_planner_ros.model.budget import Budget, BudgetSpentError
from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.plan import Plan, Step
from strips_planner_ros.pddl.reader import parse_domain, parse_problem
from strips_planner_ros.planners.engine import Engine
from strips_planner_ros.planners.incumbent import Incumbent
from strips_planner_ros.validation.validator import Validator, validate

DOMAIN = """(define (domain d) (:predicates (p ?a) (q ?a ?b ?c) (done) (wet))
  (:action mark :parameters (?x) :effect (and (p ?x) (done)))
  (:action flood :precondition (wet) :effect (forall (?a ?b ?c) (q ?a ?b ?c))))"""
TRIPLES = "(:constraints (forall (?a ?b ?c) (preference w ({} (or (p ?a) (p ?b) (p ?c))))))"
MARK = Step("mark", ("o0",))


def task(size, rest="", init="(wet)"):
    objects = " ".join(f"o{number}" for number in range(size))
    text = f"""(define (problem p) (:domain d) (:objects {objects}) (:init {init})
        (:goal (done)) {rest})"""
    return parse_problem(Source("problem", text), parse_domain(Source("domain", DOMAIN)))


@pytest.mark.parametrize(
    ("rest", "steps"),
    [
        (TRIPLES.format("at end"), [MARK]),
        (TRIPLES.format("sometime"), [MARK]),
        ("(:constraints (sometime (exists (?a ?b ?c) (q ?a ?b ?c))))", [MARK]),
        ("", [Step("flood")]),
        ("", [MARK] * 5000),
    ],
)
def test_long_validation_is_cancelled(rest, steps):
    (cancel := Event()).set()
    with pytest.raises(BudgetSpentError, match="cancelled while validating"):
        validate(task(300, rest), Plan(tuple(steps)), Budget(cancel=cancel))


def test_ground_constraints_keep_to_the_memory_limit():
    with pytest.raises(BudgetSpentError, match="memory limit"):
        validate(task(300, TRIPLES.format("sometime")), Plan((MARK,)), Budget(memory_limit=5))


def test_more_violations_than_are_held_at_once_are_each_counted_once():
    verdict = validate(task(31, TRIPLES.format("at end")), Plan((MARK,)))
    assert verdict.violations == {"w": 30**3}


def test_solving_skips_preferences_that_the_metric_does_not_read():
    problem = task(300, TRIPLES.format("sometime"), init="")
    outcome = Engine().solve(problem, budget=Budget(memory_limit=50))
    assert outcome.status == "solved"


def test_a_plan_found_at_the_deadline_is_kept():
    plans = []
    incumbent = Incumbent(task(1), Options(on_plan=plans.append), Budget(0.0), Validator())
    incumbent.offer(Plan((MARK,) * 1100))
    assert len(plans) == 1
