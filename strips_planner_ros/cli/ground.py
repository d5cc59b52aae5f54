"""List the ground operators that can become applicable when deletes are ignored."""

import argparse
from collections import Counter

from strips_planner_ros.cli.arguments import add_json, add_limits, add_task, load_task
from strips_planner_ros.cli.console import Exit, show, show_json, tell
from strips_planner_ros.cli.progress import ProgressLine
from strips_planner_ros.cli.warm_up import load_kernels
from strips_planner_ros.model.budget import Budget, BudgetSpentError

EXAMPLE = "strips-planner ground domain.pddl problem.pddl --counts"


def configure(parser: argparse.ArgumentParser) -> None:
    add_task(parser)
    parser.add_argument("--counts", action="store_true", help="leave out the list of operators")
    add_limits(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> Exit:
    from strips_planner_ros.grounding.inventory import inventory  # --help loads no kernels.

    problem = load_task(arguments)
    load_kernels()
    progress = ProgressLine()
    budget = Budget(arguments.time_limit, arguments.memory_limit, on_progress=progress.update)
    try:
        found = inventory(problem, budget)
    except BudgetSpentError as spent:
        progress.clear()
        tell(f"{spent.status}: {spent}")
        if arguments.json:
            show_json({"status": spent.status, "reason": str(spent)})
        return Exit.LIMIT
    progress.clear()
    by_action = Counter(dict.fromkeys(problem.domain.actions, 0))
    by_action.update(step.action for step in found.operators)
    names = [] if arguments.counts else sorted(step.name for step in found.operators)
    counts = {
        "operators": len(found.operators),
        "useful_operators": found.useful_operators,
        "useful_facts": found.useful_facts,
    }
    if arguments.json:
        show_json({"operators": names, "counts": counts, "actions": by_action})
    else:
        totals = [f"; {name.replace('_', ' ')} = {count}" for name, count in counts.items()]
        show("\n".join([*names, *(f"; {n} of {a}" for a, n in by_action.items()), *totals]))
    return Exit.SUCCESS
