import gc

import pytest

from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.formulas import (
    TOTAL_COST,
    Assignment,
    Atom,
    Delete,
    Fluent,
    Parameter,
)
from strips_planner_ros.model.plan import Step
from strips_planner_ros.pddl.printer import print_constraint
from strips_planner_ros.pddl.reader import (
    parse_changes,
    parse_domain,
    parse_formula,
    parse_goal,
    parse_objects,
    parse_plan,
    parse_problem,
    read_source,
)

DOMAIN = """(define (domain café) ; a comment (with a bracket
  (:requirements :adl :fluents)
  (:types cup table - thing)
  (:constants home - table)
  (:predicates (at ?c - cup ?t - table) (clean ?x - thing) (ready) (always ?x))
  (:functions (weight ?c - cup) - number (charge) (total-cost))
  (:action move :parameters (?c - cup ?from ?to - table)
    :precondition (and (at ?c ?from) (and (> charge 0)))
    :effect (and (not (at ?c ?from)) (when (ready) (clean ?c)) (at ?c ?to)))
  (:durative-action wash :parameters (?c - cup) :duration (= ?duration (weight ?c))
    :effect (at end (clean ?c)))
  MORE)"""
PROBLEM = """(define (problem p) (:domain café) (:objects mug - cup entrée - table)
  (:init (at mug home) (= (weight mug) 2.5) (= charge 1) MORE) ; why not
  (:goal (at mug entrée)))"""


def domain(more=""):
    return parse_domain(Source("domain", DOMAIN.replace("MORE", more)))


def problem(more=""):
    return parse_problem(Source("problem", PROBLEM.replace("MORE", more)), domain())


def text(words):
    return Source("text", words)


def test_a_problem_has_constants_values_and_a_zero_cost():
    read = problem()
    assert read.objects == {"home": ("table",), "mug": ("cup",), "entrée": ("table",)}
    assert read.facts == {Atom("at", ("mug", "home"))}
    assert read.values == {Fluent("weight", ("mug",)): 2.5, Fluent("charge"): 1, TOTAL_COST: 0}


@pytest.mark.parametrize(
    "save",
    [
        lambda t: t.upper().encode(),
        lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda t: t.replace("\n", "\r").encode() + b"\x1a",
        lambda t: t.replace("é", "e\u0301").encode(),
        lambda t: t.replace(" ", "\t\u00a0").encode(),
        lambda t: t.replace("(", "( ").replace(")", " ) ").encode(),
        lambda t: t.replace(" (", "(").replace(" ?", "?").replace("- ", "-").encode(),
        lambda t: t.replace("\n", " ; déjà\n").encode().replace(b"\xc3\xa0", b"\xe0"),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(tmp_path, save):
    (tmp_path / "d").write_bytes(save(DOMAIN.replace("MORE", "")))
    (tmp_path / "p").write_bytes(save(PROBLEM.replace("MORE", "")))
    read = parse_domain(read_source(tmp_path / "d"))
    assert parse_problem(read_source(tmp_path / "p"), read) == problem()


def test_one_file_may_hold_both_domain_and_problem():
    both = text((DOMAIN + PROBLEM).replace("MORE", ""))
    assert parse_problem(both, parse_domain(both)) == problem()


def test_conjunctions_are_flat_and_unconditional_changes_come_first():
    move = domain().actions["move"]
    assert str(move.precondition) == "(and (at ?c ?from) (> (charge) 0))"
    assert [list(map(str, effect.changes)) for effect in move.effects] == [
        ["(not (at ?c ?from))", "(at ?c ?to)"],
        ["(clean ?c)"],
    ]


def test_no_variable_hides_another():
    action = domain("""(:action a :parameters (?x ?x-2)
        :precondition (exists (?x) (forall (?x) (= ?x ?x-2)))
        :effect (when (exists (?y) (clean ?y)) (forall (?y) (clean ?y))))""").actions["a"]
    assert str(action.precondition) == (
        "(exists (?x-3 - object) (forall (?x-4 - object) (= ?x-4 ?x-2)))"
    )
    assert action.effects[0].variables == (Parameter("?y-2"),)
    free = parse_formula(text("(exists (?x) (clean ?x)) (clean ?x)"), problem(), True)
    assert str(free) == "(and (exists (?x-2 - object) (clean ?x-2)) (clean ?x))"


def test_rules_have_strata_and_distinct_variables():
    axioms = domain("""(:predicates (same ?a ?b) (odd ?a))
        (:derived (odd ?a) (imply (same ?a ?a) (forall (?b) (odd ?b))))
        (:derived (same ?a ?a) (ready))""").axioms
    assert [axiom.stratum for axiom in axioms] == [1, 0]
    assert str(axioms[1].body) == "(and (= ?a ?a-2) (ready))"


def test_a_late_effect_keeps_the_times_of_its_conditions():
    action = domain("""(:durative-action a
        :duration (and (>= ?duration 1) (at end (<= ?duration 4)))
        :effect (forall (?c - cup) (when (and (at start (ready)) (over all (clean ?c)))
                                         (at end (increase (weight ?c) ?duration)))))""").actions[
        "a"
    ]
    (effect,) = action.end_effects
    assert (str(effect.start_condition), str(effect.invariant)) == ("(ready)", "(clean ?c)")
    assert (str(*action.duration), str(action.end_condition)) == (
        "(>= ?duration 1)",
        "(<= ?duration 4)",
    )


def test_timed_changes_are_sorted_and_told_from_the_predicate_at():
    timed = problem("(at 9 (not (at mug home))) (at 2.5 (= (charge) -3))").timed_changes
    assert [(t.time, str(t.change)) for t in timed] == [
        (2.5, "(assign (charge) -3)"),
        (9, "(not (at mug home))"),
    ]


def test_a_leftover_value_is_ignored_when_it_cannot_be_a_misspelling():
    assert problem("(= (total-cost) 0) (= (fuel) 7)") == problem()


def test_a_goal_may_hold_preferences_and_constraints():
    goal, constraints = parse_goal(
        text("""(and (always mug) (always (ready))
          (forall (?c - cup) (and (clean ?c) (preference home (at ?c home)))))"""),
        problem(),
    )
    assert str(goal) == "(and (always mug) (forall (?c - cup) (clean ?c)))"
    assert list(map(print_constraint, constraints)) == [
        "(always (ready))",
        "(forall (?c - cup) (preference home (at end (at ?c home))))",
    ]


@pytest.mark.parametrize("charge", ["(charge)", "charge"])
def test_changes_keep_their_order(charge):
    assert parse_changes(text(f"(READY) (= {charge} 1e2) (not (ready))"), problem()) == (
        Atom("ready"),
        Assignment("assign", Fluent("charge"), 100.0),
        Delete(Atom("ready")),
    )
    assert parse_changes(text(" ; nothing"), problem()) == ()


def test_objects():
    assert parse_objects(text("A b - cup c - (either cup table) d"), problem()) == {
        "a": ("cup",),
        "b": ("cup",),
        "c": ("cup", "table"),
        "d": ("object",),
    }


def test_a_long_sum_is_not_deep():
    assert str(parse_formula(text(f"(> (+ {'charge ' * 5000}) 0)"), problem())).count("+") == 4999


def test_the_collector_runs_again_after_a_reading():
    problem()
    assert gc.isenabled()


MOVE = Step("move", ("mug", "home", "entrée"))
WASH = Step("wash", ("mug",), 0.001, 2.5)


@pytest.mark.parametrize(
    ("printed", "steps"),
    [
        ("(move mug home entrée)\n; cost = 1 (unit cost)\n", [MOVE]),
        ("\ufeff( MOVE mug home Entrée )\r\n\r\n", [MOVE]),
        ("; cost = 0", []),
        (
            "[t=0.1s, 9 KB] Solution found!\n[t=0.1s, 9 KB] Actual search time: 0.01s\n"
            "move mug home entrée (1)\n[t=0.1s, 9 KB] Plan length: 1 step(s).\n",
            [MOVE],
        ),
        (
            "h(I):7.0\nFound Plan:\n0.0: (move mug home entrée)\n\nPlan-Length:1\n",
            [MOVE._replace(start=0)],
        ),
        (
            "\x1b[01;34mb (1 | 0);;;; Solution Found\n; Time 0.00\n0.001: (wash mug)  [2.500]",
            [WASH],
        ),
        ("; cost = 9\n(wash mug)\n; better plan 2\n; cost = 7\n(move mug home entrée)\n", [MOVE]),
        (
            "[t] Actual search time: 1s\nmove mug home entrée (1)\n[t] Plan length: 1 step(s).\n"
            "[t] Actual search time: 1s\n[t] Expanded 3 state(s).\n",
            [MOVE],
        ),
        ("b (1 | 2)\n; Plan found with metric 2\n0.001: (wash mug) [2.5]\n\nb (1 | 2)\n", [WASH]),
        ("0:(move mug home entrée)[1]\n.001 : (wash mug) [ 2.5 ]", [MOVE._replace(start=0), WASH]),
    ],
)
def test_plans_as_planners_print_them(printed, steps):
    assert list(parse_plan(text(printed), problem()).steps) == steps
