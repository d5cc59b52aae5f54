"""Printing and reading agree, and damaged text is refused with its position."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from fuzzing import damaged, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from random_tasks import Writer, random_plan, random_problem

from strips_planner_ros import api
from strips_planner_ros.model.errors import ModelError, Source, UnsupportedError
from strips_planner_ros.model.plan import Plan, Step
from strips_planner_ros.pddl import reader
from strips_planner_ros.pddl.printer import print_domain, print_problem
from strips_planner_ros.pddl.report import render
from strips_planner_ros.validation.validator import validate

CASES = [
    path.parent
    for path in sorted(Path(__file__).parents[1].glob("cases/*/expect.json"))
    if json.loads(path.read_text(encoding="utf-8"))["outcome"] != "error"
]


def assert_round_trip(problem):
    domain = reader.parse_domain(Source("printed", print_domain(problem.domain)))
    assert reader.parse_problem(Source("printed", print_problem(problem)), domain) == problem


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_case_is_printed_to_the_same_model(case):
    domain = reader.parse_domain(reader.read_source(case / "domain.pddl"))
    assert_round_trip(reader.parse_problem(reader.read_source(case / "problem.pddl"), domain))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**9), st.booleans())
def test_random_tasks_and_plans_are_printed_to_the_same_model(seed, timed):
    problem = random_problem(seed, timed)
    assert_round_trip(problem)
    plan = random_plan(problem, seed, timed, length=2)
    assert reader.parse_plan(Source("printed", str(plan)), problem) == plan


def attempt(parse, *arguments):
    try:
        return parse(*arguments)
    except ModelError as error:
        for diagnostic in error.diagnostics:
            assert render(diagnostic).replace("\n", "").isprintable()
        assert error.diagnostics[0].position
        return None


def test_a_damaged_task_is_refused_with_a_position_or_is_sound():
    accepted = 0
    for seed in seeds(1500):
        chance = random.Random(seed)
        texts = [Writer(seed).domain(seed % 8 == 0), Writer(seed).problem()]
        if seed % 4:
            case = chance.choice(CASES)
            files = [reader.read_source(case / f"{name}.pddl") for name in ("domain", "problem")]
            texts = [re.sub(";.*", "", file.text) for file in files]
        sources = [Source("whole", text) for text in texts]
        which = chance.randrange(2)
        sources[which] = Source("damaged", damaged(texts[which], chance))
        domain = attempt(reader.parse_domain, sources[0])
        if problem := domain and attempt(reader.parse_problem, sources[1], domain):
            accepted += 1
            assert_round_trip(problem)
            for action in domain.actions.values():
                with suppress(IndexError):
                    objects = [problem.objects_of(types)[0] for _, types in action.parameters]
                    verdict = validate(
                        problem, Plan((Step(action.name, tuple(objects), 0.0, 2.0),))
                    )
                    assert verdict.valid or verdict.reason
            with suppress(UnsupportedError):
                outcome = api.solve(problem, time_limit=0.2)
                assert outcome.reason or validate(problem, outcome.plan).valid
    assert accepted > seed / 50


def test_a_damaged_plan_is_judged_or_refused_with_a_position():
    verdicts = set()
    for seed in seeds(300):
        chance, timed = random.Random(seed), seed % 2 == 0
        problem = random_problem(seed // 50, timed)
        text = str(random_plan(problem, seed, timed, length=3)).partition(";")[0]
        lines = [damaged(s, chance) if chance.random() < 0.4 else s for s in text.splitlines()]
        plan = attempt(reader.parse_plan, Source("damaged", "\n".join(lines)), problem)
        verdict = plan and validate(problem, plan)
        assert not verdict or verdict.valid or verdict.reason
        verdicts.add(verdict is None)
    assert verdicts == {True, False}


FRAGMENTS = {
    reader.parse_changes: "(q a) (not (r a b)) (= (size c) 3) (= level (- 2))",
    reader.parse_formula: "(forall (?x - left) (or (path ?x a) (< (+ (size ?x) 1) level)))",
    reader.parse_goal: "(and (p) (within 3 (q a)) (forall (?x) (preference w (s ?x))))",
    reader.parse_objects: "d e - left f - (either left right) g",
}


def test_damaged_facts_goals_and_objects_are_read_or_refused_with_a_position():
    problem, endings = random_problem(0, durative=True), set()
    for seed in seeds(500):
        for parse, text in FRAGMENTS.items():
            source = Source("damaged", damaged(text, random.Random(seed)))
            endings.add((parse, attempt(parse, source, problem) is None))
    assert len(endings) == 2 * len(FRAGMENTS)
