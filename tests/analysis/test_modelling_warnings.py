import pytest

from strips_planner_ros import api
from strips_planner_ros.analysis import grounding_warnings
from strips_planner_ros.analysis.forgotten_deletes import forgotten_deletes
from strips_planner_ros.analysis.modelling import modelling_warnings
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.errors import Source
from strips_planner_ros.pddl.reader import parse_domain

DOMAIN = """(define (domain yard) (:requirements :typing :numeric-fluents) (:types box place)
  (:predicates (at ?b - box ?p - place) (held ?b - box) (free) (road ?from ?to - place))
  (:functions (wear ?b - box))
  (:action lift :parameters (?b - box ?p - place)
    :precondition (and (at ?b ?p) (free))
    :effect (and (held ?b) (not (at ?b ?p)) (not (free)) (increase (wear ?b) 1)))
  (:action drop :parameters (?b - box ?p - place)
    :precondition (and (held ?b) (road ?p ?p))
    :effect (and (at ?b ?p) (free) (not (held ?b)))))"""
PROBLEM = """(define (problem p) (:domain yard) (:objects b1 b2 - box here there - place)
  (:init (at b1 here) (at b2 here) (free) (road there there) (= (wear b1) 0) (= (wear b2) 0))
  (:goal (at b1 there)))"""


def warnings(old="", new=""):
    problem = api.parse(DOMAIN.replace(old, new, 1), PROBLEM.replace(old, new, 1))
    return [
        *modelling_warnings(problem.domain, problem),
        *grounding_warnings.grounding_warnings(problem),
    ]


def test_a_correct_model_stays_quiet():
    assert warnings() == []


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("(not (at ?b ?p))", "", 4, "'lift' makes (held ?b) true and leaves (at ?b ?p) true"),
        ("(not (free))", "", 4, "leaves (free) true"),
        ("(road there there)", "(road here there)", 7, "(road ?p ?p) never holds"),
        ("(road there there)", "", 2, "'road' is never true"),
        ("(road ?p ?p)", "", 2, "'road' is set, but no condition or goal reads it"),
        ("(?b - box ?p - place)", "(?b - box ?p ?q - place)", 4, "its parameter ?q"),
        (
            "(at ?b ?p) (free))",
            "(at ?b ?p) (free) (not (free)))",
            4,
            "both (free) and (not (free))",
        ),
        ("(= (wear b2) 0)", "", 3, "(wear b2) has no value"),
        (":numeric-fluents", "", 4, "the requirement :numeric-fluents"),
    ],
)
def test_each_mistake_has_a_position_and_a_fix(old, new, line, words):
    (found,) = (warning for warning in warnings(old, new) if words in warning.message)
    assert (found.position.line, found.severity, bool(found.help)) == (line, "warning", True)


def forgotten(actions, predicates):
    text = f"(define (domain d) (:predicates {predicates}) {actions})"
    found = forgotten_deletes(parse_domain(Source("domain", text)), None)
    return [(omission.action, str(omission.kept)) for omission in found]


def test_a_place_may_have_two_coordinates():
    actions = """(:action go :parameters (?r ?x ?y ?u ?v)
      :precondition (at ?r ?x ?y) :effect (at ?r ?u ?v))"""
    assert forgotten(actions, "(at ?r ?x ?y)") == [("go", "(at ?r ?x ?y)")]


def test_an_action_that_leaves_what_its_twin_uses_up_is_suspect():
    actions = """
      (:action bake :parameters (?x) :precondition (raw ?x) :effect (and (done ?x) (not (raw ?x))))
      (:action fry :parameters (?x) :precondition (raw ?x) :effect (done ?x))"""
    assert forgotten(actions, "(raw ?x) (done ?x)") == [("fry", "(raw ?x)")]


def test_facts_that_an_action_needs_together_do_not_exclude_each_other():
    assert modelling_warnings(api.example("sussman").domain) == []


def test_an_explosion_is_blamed_on_its_free_parameters(monkeypatch):
    monkeypatch.setattr(grounding_warnings, "Budget", lambda *_: Budget(memory_limit=20))
    objects = " ".join(f"o{n}" for n in range(100))
    problem = api.parse(
        """(define (domain d) (:predicates (next ?a ?b) (mark ?a ?b ?c ?d ?e))
          (:action spray :parameters (?a ?b ?c ?d ?e) :precondition (next ?a ?b)
            :effect (mark ?a ?b ?c ?d ?e)))""",
        f"""(define (problem p) (:domain d) (:objects {objects})
          (:init (next o0 o1) (next o1 o2)) (:goal (mark o0 o1 o1 o1 o1)))""",
    )
    (found,) = grounding_warnings.grounding_warnings(problem)
    assert "2e+06 operators" in found.message
    assert "for ?c (100), ?d (100), ?e (100) with" in found.help
