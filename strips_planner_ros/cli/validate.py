"""Run a plan on the problem. Print its cost, or the first step and condition that fail."""

import argparse
from dataclasses import asdict

from strips_planner_ros.cli.arguments import add_json, add_task, load_task
from strips_planner_ros.cli.console import Exit, show, show_json
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.pddl.reader import parse_plan, read_source
from strips_planner_ros.validation.blame import number
from strips_planner_ros.validation.trace import Entry, Trace
from strips_planner_ros.validation.validator import Verdict, judge, validate

EXAMPLE = "strips-planner validate domain.pddl problem.pddl plan.txt --trace"

_MOST_LISTED = 30


def configure(parser: argparse.ArgumentParser) -> None:
    add_task(parser)
    parser.add_argument("plan", metavar="PLAN", help="the plan file")
    parser.add_argument(
        "--trace",
        action="store_true",
        help="show each step's conditions, and the facts deleted, added and left as they were",
    )
    add_json(parser)


def run(arguments: argparse.Namespace) -> Exit:
    problem = load_task(arguments)
    plan = parse_plan(read_source(arguments.plan), problem)
    entries: list[Entry] = []
    if arguments.trace:
        on_entry = entries.append if arguments.json else _show_entry
        verdict = judge(Trace(problem, plan, on_entry, _MOST_LISTED))
    else:
        verdict = validate(problem, plan, Budget())
    if arguments.json:
        step = None if verdict.step is None else verdict.step + 1
        trace = {"trace": [entry._asdict() for entry in entries]} if arguments.trace else {}
        show_json({**asdict(verdict), "step": step, **trace})
    else:
        _show_verdict(verdict)
    return Exit.SUCCESS if verdict.valid else Exit.FAILED


def _show_entry(entry: Entry) -> None:
    more = [f"and {entry.unlisted:,} more"] if entry.unlisted else []
    rows = {
        "needs": entry.needs,
        "deletes": entry.deletes,
        "adds": entry.adds,
        "sets": entry.sets,
        "leaves": entry.leaves + more,
    }
    lines = [f"  {label:8}{' '.join(items)}" for label, items in rows.items() if items]
    show("\n".join((entry.title, *lines)))


def _show_verdict(verdict: Verdict) -> None:
    if not verdict.valid:
        show(f"invalid: {verdict.reason}")
        return
    show("valid")
    for name, count in sorted(verdict.violations.items()):
        show(f"; (is-violated {name}) = {count}")
    show(f"; {verdict.reason}" if verdict.cost is None else f"; cost = {number(verdict.cost)}")
