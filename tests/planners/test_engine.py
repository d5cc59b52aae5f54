"""Replanning, improving, threads and the kernel cache."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from brute_force import adl_task
from hypothesis import given, settings
from hypothesis import strategies as st

from strips_planner_ros import api
from strips_planner_ros.api import Operator
from strips_planner_ros.kernels import cache as kernel_cache
from strips_planner_ros.kernels.meter import Monitor
from strips_planner_ros.kernels.structs import Longs
from strips_planner_ros.model.budget import Budget, BudgetSpentError
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.planners.ration import Ration

GO = Operator("go ?a ?b", ["at ?a", "road ?a ?b"], ["at ?b", "seen ?b"], ["at ?a"])


def ring(size, goal):
    roads = [f"road p{n} p{(n + step) % size}" for n in range(size) for step in (1, 5)]
    return api.strips([GO], ["at p0", *roads], goal)


def test_a_new_state_and_goal_need_no_new_grounding():
    engine, problem = api.Engine(), ring(12, ["at p3"])
    api.solve(problem, engine=engine)
    facts = problem.facts - {Atom("at", ("p0",))} | {Atom("at", ("p4",))}
    outcome = api.solve(replace(problem, facts=facts, goal=Atom("at", ("p9",))), engine=engine)
    assert (outcome.statistics.groundings, str(outcome.plan.steps[0])) == (0, "(go p4 p9)")


def test_a_grounding_is_not_kept_if_it_takes_much_of_the_memory_limit():
    engine, problem = api.Engine(), ring(3000, ["road p0 p1"])
    for limit, groundings in ((None, 1), (3, 0), (3, 1), (None, 1), (None, 0)):
        outcome = engine.solve(problem, budget=Budget(memory_limit=limit))
        assert (outcome.status, outcome.statistics.groundings) == ("solved", groundings)


def test_a_ration_counts_what_the_search_around_it_holds():
    monitor, held = Monitor(Budget(memory_limit=1)), Longs.of(range(200_000))
    with (
        monitor.metering(held) as meter,
        pytest.raises(BudgetSpentError, match="memory limit"),
    ):
        Ration(monitor, 1e9)._check(meter)


def test_a_failed_compilation_says_why():
    with pytest.raises(ChildProcessError, match=r"kernels: ModuleNotFoundError: .*'absent'$"):
        kernel_cache._compile(["absent"])


def test_a_new_object_and_an_unforeseen_fact_extend_the_task():
    engine, problem = api.Engine(), ring(12, ["at p3"])
    api.solve(problem, engine=engine)
    problem = replace(
        problem, objects={**problem.objects, "x": ("object",)}, goal=Atom("at", ("x",))
    )
    assert api.solve(problem, engine=engine).status == "unsolvable"
    problem = replace(problem, facts=problem.facts | {Atom("road", ("p1", "x"))})
    assert len(api.solve(problem, engine=engine).plan.steps) == 2


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 1 << 30))
def test_an_engine_answers_as_a_new_one_would(seed):
    engine, problem = api.Engine(), adl_task(seed)
    for other in map(adl_task, range(seed, seed + 5)):
        moved = replace(problem, facts=other.facts, goal=other.goal)
        kept, fresh = (api.solve(moved, optimal=True, engine=e) for e in (engine, None))
        assert kept.status == fresh.status
        assert (kept.plan and kept.plan.cost) == pytest.approx(fresh.plan and fresh.plan.cost)


def test_anytime_reports_ever_cheaper_plans_down_to_the_cheapest():
    problem, costs = ring(14, [f"seen p{n}" for n in (9, 2, 13, 4, 7)]), []
    outcome = api.solve(problem, 60, anytime=True, on_plan=lambda plan: costs.append(plan.cost))
    assert costs == sorted(set(costs), reverse=True)
    assert outcome.plan.cost == costs[-1] == api.solve(problem, optimal=True).plan.cost


def test_threads_share_one_task():
    assert api.solve(ring(60, [f"seen p{n}" for n in range(60)]), threads=2).status == "solved"


@pytest.mark.parametrize("fault", ["damaged", "unwritable"])
def test_a_bad_kernel_cache_costs_a_compilation_and_two_processes_may_start_at_once(
    tmp_path, fault
):
    api.warm_up()
    file = kernel_cache._cache_file("strips_planner_ros.task.task")
    cache = tmp_path / "cache"
    if fault == "damaged":
        shutil.copytree(file.parent, cache / file.parent.name)
        (cache / file.parent.name / file.name).write_bytes(file.read_bytes()[:-99] + bytes(99))
    else:
        cache.write_text("a file where the folder should be")
    program = """if True:
        from strips_planner_ros.task.task import Task
        task = Task(operator_count=2)
        task.rules.conditions.assign([[], []])
        task.index()
        print(list(task.unanchored))"""
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    command = [sys.executable, "-c", program]
    children = [
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(2)
    ]
    assert [child.communicate()[0] for child in children] == [b"[0, 1]\n"] * 2
    if fault == "damaged":
        assert kernel_cache._read(cache / file.parent.name / file.name)
