import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from strips_planner_ros import api
from strips_planner_ros.analysis.pictures import planning_graph, plans, states, table
from strips_planner_ros.cli.main import main
from strips_planner_ros.examples import example_files
from strips_planner_ros.sim.fleet.hall import DOMAIN, Hall

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
DRAWERS = [
    states.draw_states,
    plans.draw_plan,
    table.draw_table,
    lambda problem, _: planning_graph.draw_planning_graph(problem),
]


def fleet(robots):
    hall = Hall(0, robots)
    text = hall.problem().replace("(:init", f"(:init {' '.join(hall.facts())}")
    return api.parse(DOMAIN.read_text(), text.replace("(:goal (and))", f"(:goal {hall.goal})"))


def test_three_blocks_have_13_states_and_15_two_way_edges(tmp_path):
    files = map(str, example_files()["three-blocks"])
    assert main(["draw", "states", *files, "-o", str(tmp_path / "states.DOT")]) == 0
    source = (tmp_path / "states.DOT").read_text()
    assert (source.count("fillcolor=") - 1, source.count("->"), source.count("dir=both")) == (
        13,
        15,
        15,
    )


def test_the_sussman_plan_shows_both_resolved_threats():
    problem = api.example("sussman")
    source = plans.draw_plan(problem, api.solve(problem, optimal=True).plan).source
    assert source.count("protects") == 2


def test_the_table_of_steps_that_must_overlap_has_them_overlap():
    case = Path(__file__).parents[1] / "cases" / "required-concurrency"
    problem = api.load(case / "domain.pddl", case / "problem.pddl")
    source = table.draw_table(problem, api.solve(problem).plan).source
    assert re.findall("<b>(start|end)", source)[:2] == ["start", "start"]


def test_the_planning_graph_keeps_to_the_time_limit(tmp_path):
    words = ["draw", "planning-graph", *map(str, example_files()["sussman"]), "--time-limit=1e-9"]
    assert main([*words, "-o", str(tmp_path / "graph.dot")]) == 11


@pytest.mark.parametrize("draw", DRAWERS)
def test_a_large_picture_is_cut_and_says_so(draw):
    problem = fleet(30)
    assert "Cut to fit" in draw(problem, api.solve(problem).plan).source


@needs_dot
@pytest.mark.parametrize("draw", DRAWERS)
@pytest.mark.parametrize("task", [lambda: api.example("sussman"), lambda: fleet(1)])
def test_markup_in_a_name_stays_text(draw, task):
    problem = replace(task(), name='<b>"x"</b>&\\N\x1b[31m')
    picture = ElementTree.fromstring(draw(problem, api.solve(problem).plan).pipe(format="svg"))
    assert '<b>"x"</b>&\\N\\x1b[31m' in "".join(picture.itertext())
