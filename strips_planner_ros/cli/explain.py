"""Say why there is no plan and what would make one possible, or else why each step is there."""

import argparse
from dataclasses import asdict

from strips_planner_ros.cli.arguments import add_json, add_task, load_task, positive_number
from strips_planner_ros.cli.console import Exit, show, show_json
from strips_planner_ros.cli.solve import EXIT_CODES
from strips_planner_ros.cli.warm_up import load_kernels
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.pddl.reader import parse_plan, read_source
from strips_planner_ros.validation.validator import validate

EXAMPLE = "strips-planner explain domain.pddl problem.pddl"


def configure(parser: argparse.ArgumentParser) -> None:
    add_task(parser)
    parser.add_argument("plan", metavar="PLAN", nargs="?", help="a plan to explain")
    parser.add_argument(
        "--time-limit", type=positive_number, default=10.0, metavar="S", help="(default: 10)"
    )
    add_json(parser)


def run(arguments: argparse.Namespace) -> Exit:
    problem = load_task(arguments)
    if arguments.plan:
        return _explain_steps(
            problem, parse_plan(read_source(arguments.plan), problem), arguments.json
        )
    load_kernels(problem=problem)
    from strips_planner_ros.analysis.explanation import explain  # --help loads no kernels.

    found = explain(problem, arguments.time_limit)
    if found.plan is not None and not found.changes:
        return _explain_steps(problem, found.plan, arguments.json)
    if arguments.json:
        steps = found.plan and [step.name for step in found.plan.steps]
        show_json({**asdict(found), "plan": steps, "reason": str(found)})
    else:
        show(found)
    return EXIT_CODES[found.status]


def _explain_steps(problem: Problem, plan: Plan, as_json: bool) -> Exit:
    from strips_planner_ros.analysis.reasons import reasons

    if not (verdict := validate(problem, plan, Budget())).valid:
        if as_json:
            show_json({"status": "invalid", "reason": verdict.reason, "changes": []})
        else:
            show(f"invalid: {verdict.reason}")
        return Exit.FAILED
    steps = list(zip(plan.steps, reasons(problem, plan), strict=True))
    if as_json:
        listed = [{"step": step.name, "reasons": lines} for step, lines in steps]
        show_json({"status": "solved", "changes": [], "steps": listed})
    elif not steps:
        show("the goal holds already")
    else:
        for number, (step, lines) in enumerate(steps, 1):
            show("\n     ".join((f"{number:3}. {step}", *lines)))
    return Exit.SUCCESS
