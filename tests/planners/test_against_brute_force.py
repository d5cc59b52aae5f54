"""On random small tasks, each planner keeps the promises that the docs make for it."""

import math
import random

import pytest
from brute_force import adl_task, cheapest, cheapest_with_gains, strips_task, with_reachable_goal
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from strips_planner_ros import api
from strips_planner_ros.model.options import HEURISTICS, SEARCHES
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.validation.validator import validate

seeds = given(seed=st.integers(0, 1 << 30))


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None)


def solved(problem, **options):
    """The least cost, and the outcome. The engine turns a plan that is invalid into "gave up"."""
    least = cheapest(problem)
    assume(least is not None)
    outcome = api.solve(problem, 60, **options)
    assert "validator" not in outcome.reason
    return least, outcome


def assert_agrees(least, outcome):
    assert outcome.status == ("solved" if least < math.inf else "unsolvable")


@pytest.mark.parametrize("task", [strips_task, adl_task])
@examples(150)
@seeds
def test_forward_agrees_on_solvability_and_least_cost(task, seed):
    least, outcome = solved(task(seed), optimal=True)
    assert_agrees(least, outcome)
    assert_agrees(least, api.solve(task(seed)))
    assert least == math.inf or (outcome.optimal and outcome.plan.cost == pytest.approx(least))


@examples(60)
@seeds
def test_forward_finds_the_least_cost_where_a_step_gains(seed):
    problem = strips_task(seed, with_reward=True)
    assume((least := cheapest_with_gains(problem)) is not None)
    outcome = api.solve(problem, 60, optimal=True)
    assert_agrees(least, outcome)
    assert least == math.inf or outcome.plan.cost == pytest.approx(least)


@examples(100)
@given(st.integers(0, 1 << 30), st.sampled_from(SEARCHES), st.sampled_from(HEURISTICS))
def test_each_textbook_search_is_complete(seed, search, heuristic):
    assert_agrees(*solved(adl_task(seed), search=search, heuristic=heuristic))


@pytest.mark.parametrize("planner", ["regression", "abstrips"])
@examples(150)
@seeds
def test_complete_planners_agree_on_solvability(planner, seed):
    assert_agrees(*solved(strips_task(seed), planner=planner))


def flat_adl_task(seed):
    return adl_task(seed, is_recursive=False)


@pytest.mark.parametrize("task", [strips_task, flat_adl_task])
@examples(50)
@seeds
def test_bdd_finds_the_cheapest(task, seed):
    least, outcome = solved(task(seed), planner="bdd")
    assert_agrees(least, outcome)
    assert least == math.inf or outcome.plan.cost == pytest.approx(least)


@pytest.mark.parametrize("planner", ["sat", "smt"])
@pytest.mark.parametrize("task", [strips_task, flat_adl_task])
@examples(25)
@seeds
def test_bounded_planners_find_a_plan_where_there_is_one(planner, task, seed):
    problem = with_reachable_goal(task(seed), seed)
    assert api.solve(problem, 60, planner=planner).status == "solved"


@examples(80)
@seeds
def test_partial_order_finds_a_plan_of_which_every_order_is_valid(seed):
    problem, choose = with_reachable_goal(strips_task(seed), seed), random.Random(seed).choice
    plan = solved(problem, planner="partial-order")[1].plan
    for _ in range(20):
        left, order = set(range(len(plan.steps))), []
        while left:
            blocked = {later for earlier, later in plan.orderings if earlier in left}
            order.append(choose(sorted(left - blocked)))
            left.remove(order[-1])
        assert validate(problem, Plan(tuple(plan.steps[index] for index in order))).valid


@pytest.mark.parametrize("planner", ["gps", "goal-stack"])
@pytest.mark.parametrize("linear", [False, True])
@examples(60)
@seeds
def test_means_ends_plans_are_valid_and_nothing_is_called_unsolvable(planner, linear, seed):
    least, outcome = solved(strips_task(seed), planner=planner, linear=linear)
    assert outcome.status == "gave up" or (outcome.status == "solved" and least < math.inf)
