import json
from dataclasses import replace

import pytest
from brute_force import adl_task, strips_task
from hypothesis import given, settings
from hypothesis import strategies as st

from strips_planner_ros import api
from strips_planner_ros.cli.main import main
from strips_planner_ros.examples import example_files
from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.problem import changed
from strips_planner_ros.pddl.reader import parse_changes
from strips_planner_ros.validation.validator import validate

DOMAIN = """(define (domain floor) (:types room door) (:functions (charge))
  (:predicates (in ?r - room) (joins ?d - door ?a ?b - room) (open ?d - door) (alarm))
  (:durative-action go :parameters (?d - door ?a ?b - room) :duration (= ?duration 1)
    :condition (and (at start (in ?a)) (at start (joins ?d ?a ?b)) (over all (open ?d))
                    (at start (not (alarm))) (at start (> (charge) 0)))
    :effect (and (at start (not (in ?a))) (at end (in ?b)) (at end (decrease (charge) 1)))))"""


def floor(facts, charge=9):
    return api.parse(
        DOMAIN,
        f"""(define (problem p) (:domain floor) (:objects r1 r2 r3 - room d1 d2 - door)
          (:init (in r1) (joins d1 r1 r2) (joins d2 r2 r3) (= (charge) {charge}) {facts})
          (:goal (in r3)))""",
    )


def files(name):
    return list(map(str, example_files()[name]))


def test_the_chain_leads_from_the_goal_down_to_the_absent_fact():
    found = api.explain(floor("(open d2)"))
    assert str(found).splitlines() == [
        "nothing can reach (in r3)",
        "  (in r3) comes from (go d2 r2 r3), which needs (in r2)",
        "  (in r2) comes from (go d1 r1 r2), which needs (open d1)",
        "  (open d1) does not hold, and nothing brings it about",
        "if (open d1) held, 2 steps would do",
    ]


def test_a_change_may_be_a_negation_or_a_number():
    assert api.explain(floor("(open d1) (open d2) (alarm)")).changes == ["(not (alarm))"]
    assert api.explain(floor("(open d1) (open d2)", 0)).changes[0].startswith("(= (charge) ")


def test_several_changes_are_found_where_no_one_is_enough():
    changes = api.explain(floor("(alarm)")).changes
    assert (len(changes), "(not (alarm))" in changes, "(in r3)" in changes) == (3, True, False)


def test_goals_that_conflict_are_named():
    found = api.explain(api.example("clobbered-sibling"))
    assert sorted(found.conflict) == ["(child-at-school)", "(have-money)"]


def test_it_says_when_its_time_has_run_out():
    found = api.explain(floor(""), 1e-9)
    assert not found.finished
    assert "not finished" in str(found)


@pytest.mark.parametrize("task", [strips_task, adl_task])
@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 1 << 30))
def test_the_changes_really_make_a_plan_possible(task, seed):
    problem = replace(task(seed), facts=frozenset())
    found = api.explain(problem, 60)
    if found.changes:
        changes = parse_changes(Source("changes", " ".join(found.changes)), problem)
        assert validate(changed(problem, changes), found.plan).valid
    assert found.status == api.solve(problem).status


def test_the_commands_explain_a_failure_and_each_step(capsys):
    assert main(["explain", *files("no-phone-book"), "--json"]) == 10
    assert json.loads(capsys.readouterr().out)["changes"] == ["(have-phone-book)"]
    assert main(["solve", *files("no-phone-book")]) == 10
    assert "if (have-phone-book) held, 6 steps would do" in capsys.readouterr().err
    assert main(["explain", *files("sussman")]) == 0
    assert "gives (clear a) to step 3, (from-table a b)" in capsys.readouterr().out
