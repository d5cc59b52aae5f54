"""In each text, ``@`` marks where the error should point."""

import pytest

from strips_planner_ros.model.errors import ModelError, Source
from strips_planner_ros.pddl import checker, syntax
from strips_planner_ros.pddl.reader import (
    parse_changes,
    parse_domain,
    parse_formula,
    parse_plan,
    parse_problem,
    read_source,
)
from strips_planner_ros.pddl.report import render

DOMAIN = """(define (domain d) (:types cup table)
  (:predicates (on ?c - cup ?t - table) (holding ?c - cup) (safe) (p)) (:functions (charge))
  (:derived (safe) (p)) (:action grab :parameters (?c - cup) :effect (holding ?c))
  {})"""
PROBLEM = "(define (problem p) (:domain d) (:objects mug - cup desk - table) (:goal (p)) {})"
DURATIVE = "(:durative-action a :duration (= ?duration 1) {})"


def read_problem(source):
    return parse_problem(source, parse_domain(Source("domain", DOMAIN.format(""))))


def in_problem(parse):
    return lambda source: parse(source, read_problem(Source("problem", PROBLEM.format(""))))


def errors(parse, text):
    with pytest.raises(ModelError) as raised:
        parse(Source("file", text))
    return raised.value.diagnostics


def check(parse, marked, words):
    (error,) = errors(parse, marked.replace("@", ""))
    assert words in f"{error.message} {error.help}"
    assert error.position.offset == marked.index("@")


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ("(:action a :precondition (@holdng ?c))", "did you mean 'holding'"),
        ("(:action a :parameters (?cup) :effect (holding @?cop))", "did you mean '?cup'"),
        ("(:action a :parameters (?t - table) :effect (holding @?t))", "has type table"),
        ("(:action a :parameters (?t - @tabel))", "did you mean 'table'"),
        ("(:action a :parameters @(?t ?t))", "declared twice"),
        ("(:action a :parameters (?t @c))", "expected a variable"),
        ("(:action a @:precondtion (p))", "did you mean ':precondition'"),
        ("(:action a :effect (p) (@p))", "join several"),
        ("(:action a :effect (@or (p) (p)))", "'or' is not allowed here"),
        ("(:action a :effect (@safe))", "derived predicate"),
        ("(:action a :effect (@charge))", "is a function"),
        ("(:action a :effect (increase (charge) @?duration))", "expected a number"),
        ("(:action a :precondition (@not (p) (p)))", "takes 1 argument, not 2"),
        ("(:action a :precondition (@at start (p)))", "'at start' is not allowed"),
        ("(:action a :precondition @(and (p) :effect (p))", "not closed before ':effect'"),
        ("(:action a :precondition (p)) @:effect (p))", "')' too many"),
        ("(:action @grab)", "defined twice"),
        ("(:action @a<b)", "the name of an action"),
        ("(@:actoin a)", "did you mean ':action'"),
        ("(:predicates (@p ?x))", "declared twice"),
        ("(:derived (@p) (not (safe))) ", "depends on the negation"),
        ("(@:process leak :effect (p))", "processes (PDDL+) are not supported"),
        ("(@:event burst :effect (p))", "events (PDDL+) are not supported"),
        ("(:functions (place) - @table)", "give objects are not supported"),
        ("(:constraints (always (@sometime (p))))", "a constraint inside another"),
        ("(:constraints (within @soon (p)))", "expected a time"),
        ("(:durative-action @a)", "has no :duration"),
        (DURATIVE.format(":effect (@increase (charge) (* #t 2))"), "continuous effects"),
        (DURATIVE.format(":effect (@p)"), "has no time"),
        (DURATIVE.format(":effect (when (at end (p)) (@at start (p)))"), "a later condition"),
    ],
)
def test_faults_in_a_domain(section, words):
    check(parse_domain, DOMAIN.format(section), words)


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ("(:init (p) (holding @mugg))", "did you mean 'mug'"),
        ("(:init (holding @desk))", "has type table, but argument 1 of 'holding' has type cup"),
        ("(:init (holding @?c))", "unknown variable"),
        ("(:init (@on mug))", "takes 2 arguments, not 1"),
        ("(:init (@safe))", "derived predicate"),
        ("(:init (p) (@not (p)))", "both true and false"),
        ("(:init (= (charge) 1) (@= (charge) 2))", "two different values"),
        ("(:init (= (charge) @1e999))", "a finite number"),
        ("(:init (= (charge) @nan))", "a finite number"),
        ("(:init (= (@chrage) 1))", "did you mean 'charge'"),
        ("(:init (at @-1 (p)))", "a time of 0 or more"),
        ("(:metric @minimise (charge))", "'minimize' or 'maximize'"),
        ("(:metric minimize (is-violated @tidy))", "unknown preference"),
        ("(:objects a@\x1b[2J)", "control character"),
    ],
)
def test_faults_in_a_problem(section, words):
    check(read_problem, PROBLEM.format(section), words)


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ("(grab mug)\n(@grap mug)", "did you mean 'grab'"),
        ("(grab @jug)", "unknown object"),
        ("(@grab)", "takes 1 argument"),
        ("(grab mug)\n@grab mug", "expected a step"),
        ("(grab mug)\n1: (@grab mug)", "every step has a start time, or none"),
        ("-1: (@grab mug)", "0 or more"),
        ("noise\nFound Plan:\n0.0: (grab mug)\n1.0: (grab jug)\n", "unknown object"),
    ],
)
def test_faults_in_a_plan(plan, words):
    (error,) = errors(in_problem(parse_plan), plan.replace("@", ""))
    assert words in f"{error.message} {error.help}"
    assert error.position.line == plan.rstrip().count("\n") + 1


def test_a_log_without_a_plan_is_one_error():
    (error,) = errors(in_problem(parse_plan), "Parsing\n(3 facts)\nSearching\nNo solution\n")
    assert "did the planner find a plan?" in error.help


def test_files_in_the_wrong_order():
    check(parse_domain, "(define (@problem p))", "expected a domain, found a problem")


def test_every_error_is_reported_in_order_up_to_a_limit():
    found = errors(read_problem, PROBLEM.format("(:metric minimize (x)) (:init (y) (holding z))"))
    assert [error.message for error in found] == [
        "unknown function 'x'",
        "unknown predicate 'y'",
        "unknown object 'z'",
    ]
    assert len(errors(in_problem(parse_changes), "(x) " * 1000)) == checker.MAX_ERRORS + 1


def test_an_error_shows_its_line_with_carets():
    (error,) = errors(in_problem(parse_formula), "; İ\r\n\t(and (p) (Holdng mug))\r\n")
    assert render(error) == (
        "file:2:12: error: unknown predicate 'holdng'\n"
        "2 |     (and (p) (Holdng mug))\n"
        "  |               ^^^^^^\n"
        "help: did you mean 'holding'?"
    )


def test_a_long_line_is_cut_and_escapes_are_spelt_out():
    (error,) = errors(in_problem(parse_changes), "(p) " * 10_000 + "(x) ; \x1b[31m\u202e")
    assert len(render(error)) < 400
    assert render(error).splitlines()[1].endswith("(x) ; \\x1b[31m\\u202e")


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "d").write_text("(define (domain café))", encoding=encoding)
    with pytest.raises(ModelError, match="not UTF-8"):
        parse_domain(read_source(tmp_path / "d"))


def test_nesting_is_read_up_to_the_limit_and_refused_far_past_it():
    def nested(depth):
        return "(not " * depth + "(p)" + ")" * depth

    formula = in_problem(parse_formula)(Source("", nested(syntax.MAX_NESTING)))
    assert str(formula) == nested(syntax.MAX_NESTING)
    for text in (nested(100_000), "(" * 1_000_000, "((p) " * 100_000):
        assert "nested deeper" in errors(in_problem(parse_formula), text)[0].message


def test_other_limits(monkeypatch):
    variables = " ".join(f"?x{i}" for i in range(checker.MAX_VARIABLES + 1))
    assert "limit" in errors(in_problem(parse_formula), f"(exists ({variables}) (p))")[0].message
    types = " ".join(f"t{i}" for i in range(5000))
    assert "limit" in errors(parse_domain, DOMAIN.format(f"(:types {types})"))[0].message
    monkeypatch.setattr(checker, "MAX_OBJECTS", 3)
    assert "limit" in errors(read_problem, PROBLEM.format("(:objects a b)"))[0].message
    monkeypatch.setattr(syntax, "MAX_CHARACTERS", 100)
    assert "limit" in errors(parse_domain, DOMAIN)[0].message
