"""A plan's triangle table, with the kernel of each row."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

import graphviz

from strips_planner_ros.analysis.pictures.drawing import GOAL, START, few, new_graph, text
from strips_planner_ros.execution.acting import Actor, UnmetError
from strips_planner_ros.execution.evaluator import Evaluator
from strips_planner_ros.execution.projection import Projection, triangle_table
from strips_planner_ros.execution.schedule import as_planned
from strips_planner_ros.execution.table import STATE, Part, Slot, TriangleTable
from strips_planner_ros.model.formulas import literal
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.validation.semantics import fixed_names

MOST_ROWS = 9
_MOST_LITERALS = 6


def draw_table(problem: Problem, plan: Plan) -> graphviz.Digraph:
    """Cell (i, j) holds what row j has made true and row i needs; the first column is the start."""
    table = _tabulated(problem, plan)
    fixed, cells = fixed_names(problem), defaultdict(list)
    # A step without a duration is one row, which stands for its end as well.
    is_shown = [
        part is not Part.END or plan.steps[step].duration is not None
        for step, part, _ in (row.slot for row in table.rows)
    ]
    numbers = [*(count - 1 for count in accumulate(is_shown)), STATE]
    places = [place for place, shown in enumerate(is_shown) if shown]
    for atom, links in table.links.items():
        for value, producer, consumer in links if atom.predicate not in fixed else ():
            cells[numbers[consumer], numbers[producer]].append(literal(atom, value))
    span = min(len(places), MOST_ROWS) + 1
    lines = [f'<td colspan="{span}" border="0"></td>{_cell(["Kernel: what the rest needs"])}']
    for number, place in enumerate(places[:MOST_ROWS]):
        marked = (_cell(cells[number, j], START if j < 0 else "white") for j in range(-1, number))
        heading = f"<b>{text([_name(table.rows[place].slot, plan)])}</b>"
        name = f'<td colspan="{span - number - 1}" border="0" align="left">{heading}</td>'
        kernel = [literal(*pair) for pair in table.kernel(place).items() if pair[0][0] not in fixed]
        lines.append("".join((*marked, name, _cell(kernel, GOAL))))
    cut = f"the first {MOST_ROWS} of {len(places)} rows" if len(places) > MOST_ROWS else ""
    graph = new_graph(f"{problem.name}: triangle table", cut)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    frame = '<table border="0" cellborder="1" cellspacing="0" cellpadding="5">'
    graph.node("table", f"<{frame}{body}</table>>", shape="plain", style="")
    return graph


def _tabulated(problem: Problem, plan: Plan) -> TriangleTable:
    """Step after step, which reads best, unless the plan needs its steps to overlap."""
    try:
        return triangle_table(problem, plan)
    except UnmetError:
        timetable = sorted(problem.timed_changes, key=lambda timed: timed.time)
        actor, evaluator = Actor(problem.domain), Evaluator.of_problem(problem)
        projection = Projection(actor, evaluator, timetable=timetable)
        return projection.tabulate(plan.steps, as_planned(plan.steps), problem.goal)


def _cell(entries: Iterable[object], colour: str = "white") -> str:
    return f'<td bgcolor="{colour}">{text(few(sorted(map(str, entries)), _MOST_LITERALS))}</td>'


def _name(slot: Slot, plan: Plan) -> str:
    if slot.part in (Part.GOAL, Part.TIMED):
        return "goal" if slot.part is Part.GOAL else f"timed change at {slot.time:g}"
    step = plan.steps[slot.step]
    return step.name if step.duration is None else f"{slot.part.name.lower()} of {step.name}"
