"""Draw the state space, a plan, its triangle table, or the relaxed planning graph."""

import argparse

from strips_planner_ros.cli.arguments import add_limits, add_task, load_task, output_file
from strips_planner_ros.cli.console import Exit, tell
from strips_planner_ros.cli.solve import EXIT_CODES
from strips_planner_ros.cli.warm_up import load_kernels
from strips_planner_ros.model.budget import Budget, BudgetSpentError
from strips_planner_ros.pddl.reader import parse_plan, read_source
from strips_planner_ros.validation.validator import validate

EXAMPLE = "strips-planner draw states domain.pddl problem.pddl -o states.svg"
_FORMATS = (".svg", ".png", ".dot")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=("states", "plan", "table", "planning-graph"))
    add_task(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=output_file(_FORMATS),
        required=True,
        metavar="FILE",
        help=", ".join(_FORMATS),
    )
    parser.add_argument("--plan", metavar="PLAN", help="draw this plan, and find none")
    add_limits(parser)


def run(arguments: argparse.Namespace) -> Exit:
    from strips_planner_ros import api  # --help loads no kernels.
    from strips_planner_ros.analysis.pictures import drawing, planning_graph, plans, states, table

    problem, kind, plan = load_task(arguments), arguments.kind, None
    load_kernels(problem=problem)
    if arguments.plan:
        plan = parse_plan(read_source(arguments.plan), problem)
        if not (verdict := validate(problem, plan, Budget())).valid:
            tell(f"invalid: {verdict.reason}")
            return Exit.FAILED
    elif kind != "planning-graph":
        outcome = api.solve(problem, arguments.time_limit, memory_limit=arguments.memory_limit)
        if (plan := outcome.plan) is None and kind != "states":
            tell(f"{outcome.status}: {outcome.reason}")
            return EXIT_CODES[outcome.status]
    if kind == "planning-graph":
        try:
            budget = Budget(arguments.time_limit, arguments.memory_limit)
            graph = planning_graph.draw_planning_graph(problem, budget)
        except BudgetSpentError as spent:
            tell(f"{spent.status}: {spent}")
            return Exit.LIMIT
    elif kind == "states" or plan is None:
        graph = states.draw_states(problem, plan)
    else:
        graph = (plans.draw_plan if kind == "plan" else table.draw_table)(problem, plan)
    drawing.save(graph, arguments.output)
    return Exit.SUCCESS
