"""Find a plan, and print it in the IPC's format with its cost."""

import argparse
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from threading import Event

from strips_planner_ros.cli.arguments import (
    add_json,
    add_limits,
    add_task,
    load_task,
    positive_integer,
)
from strips_planner_ros.cli.console import Exit, show, show_json, tell
from strips_planner_ros.cli.progress import ProgressLine
from strips_planner_ros.cli.warm_up import load_kernels
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import decimal
from strips_planner_ros.model.options import HEURISTICS, SEARCHES, Options
from strips_planner_ros.model.outcome import Outcome, Status
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.planners.registry import PLANNERS

EXAMPLE = "strips-planner solve domain.pddl problem.pddl --optimal --time-limit 30"

EXIT_CODES = {
    Status.SOLVED: Exit.SUCCESS,
    Status.UNSOLVABLE: Exit.UNSOLVABLE,
    Status.GAVE_UP: Exit.GAVE_UP,
    Status.OUT_OF_TIME: Exit.LIMIT,
    Status.OUT_OF_MEMORY: Exit.LIMIT,
    Status.CANCELLED: Exit.INTERRUPTED,
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_task(parser)
    parser.add_argument(
        "--planner",
        choices=PLANNERS,
        default=Options().planner,
        metavar="NAME",
        help=f"{', '.join(PLANNERS)} (default: %(default)s)",
    )
    parser.add_argument("--optimal", action="store_true", help="find a cheapest plan")
    parser.add_argument(
        "--anytime",
        action="store_true",
        help="look for cheaper plans until the time limit or Ctrl-C, then print the best",
    )
    parser.add_argument(
        "--trace", action="store_true", help="show the planner's reasoning on standard error"
    )
    parser.add_argument(
        "--linear",
        action="store_true",
        help="gps and goal-stack: never undo a goal that has been achieved",
    )
    parser.add_argument(
        "--criticality",
        type=_criticality,
        metavar="P=N,...",
        help="abstrips: the criticality of predicates, such as on=3,clear=2",
    )
    for option, names in (("search", SEARCHES), ("heuristic", HEURISTICS)):
        parser.add_argument(
            f"--{option}", choices=names, metavar="NAME", help=f"forward: {', '.join(names)}"
        )
    add_limits(parser)
    parser.add_argument(
        "--threads",
        type=positive_integer,
        default=1,
        metavar="N",
        help="how many different searches to run at once (default: %(default)s)",
    )
    add_json(parser)


def _criticality(text: str) -> dict[str, int]:
    pairs = [item.partition("=") for item in text.split(",")]
    if not all(value.strip().isdecimal() for _, _, value in pairs):
        raise argparse.ArgumentTypeError(f"expected pairs such as on=3,clear=2, not {text!r}")
    return {name.strip(): int(value) for name, _, value in pairs}


def run(arguments: argparse.Namespace) -> Exit:
    started = time.monotonic()
    problem = load_task(arguments)
    parse_seconds = time.monotonic() - started
    load_kernels(arguments.planner, problem)
    time_limit = arguments.time_limit and arguments.time_limit - parse_seconds
    outcome = _solve(problem, arguments, time_limit)
    if arguments.json:
        show_json(_outcome_data(outcome, parse_seconds))
    elif outcome.plan is not None:
        show(outcome.plan)
    if outcome.plan is None:
        tell(f"{outcome.status}: {outcome.reason}" if outcome.reason else outcome.status)
    if outcome.status is Status.UNSOLVABLE:
        from strips_planner_ros.analysis.explanation import BRIEF_TIME_LIMIT, explain

        seconds = min(BRIEF_TIME_LIMIT, arguments.time_limit or BRIEF_TIME_LIMIT)
        found = explain(problem, seconds, is_unsolvable=True, memory_limit=arguments.memory_limit)
        tell(found.brief())
    return EXIT_CODES[outcome.status]


def _solve(problem: Problem, arguments: argparse.Namespace, time_limit: float | None) -> Outcome:
    from strips_planner_ros.planners.engine import Engine  # --help loads no kernels.

    progress = ProgressLine()

    def trace(line: str) -> None:
        progress.clear()
        tell(line)

    def announce(plan: Plan) -> None:
        progress.clear()
        cost = "" if plan.cost is None else f", cost {decimal(round(plan.cost, 9))}"
        tell(f"found a plan: {len(plan.steps)} steps{cost}")

    options = Options(
        planner=arguments.planner,
        optimal=arguments.optimal,
        anytime=arguments.anytime,
        threads=arguments.threads,
        on_plan=announce if arguments.anytime else None,
        trace=trace if arguments.trace else None,
        linear=arguments.linear,
        criticality=arguments.criticality,
        search=arguments.search,
        heuristic=arguments.heuristic,
    )
    with _cancelled_by_signals() as cancel:
        budget = Budget(time_limit, arguments.memory_limit, cancel, progress.update)
        try:
            return Engine().solve(problem, options, budget)
        finally:
            progress.clear()


@contextmanager
def _cancelled_by_signals() -> Iterator[Event]:
    """The first Ctrl-C or SIGTERM ends the search, which keeps its best plan. The next kills."""
    cancel = Event()

    def on_signal(number: int, frame: object) -> None:
        cancel.set()
        signal.signal(number, signal.SIG_DFL)

    before = {
        number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield cancel
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _outcome_data(outcome: Outcome, parse_seconds: float) -> dict[str, object]:
    plan = outcome.plan
    return {
        "status": outcome.status,
        "reason": outcome.reason,
        "optimal": outcome.optimal,
        "cost": plan and plan.cost,
        "plan": plan and [step._asdict() for step in plan.steps],
        "orderings": None if plan is None or plan.orderings is None else sorted(plan.orderings),
        "statistics": {"parse_seconds": parse_seconds, **asdict(outcome.statistics)},
    }
