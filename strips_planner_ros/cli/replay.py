"""Run a journal through the executive again, and check that it reaches the same decisions.

Nothing is planned and nothing moves. The exit code is 1 if a decision differs.
"""

import argparse
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from strips_planner_ros.cli.arguments import add_json
from strips_planner_ros.cli.console import Exit, show, show_json
from strips_planner_ros.execution.codec import encode
from strips_planner_ros.execution.commands import Dispatch, GoalEnded
from strips_planner_ros.execution.journal_format import JournalError, read_journal
from strips_planner_ros.execution.journal_replay import Replayed, replay
from strips_planner_ros.model.errors import refusal

EXAMPLE = "strips-planner replay ~/.ros/strips_planner/strips_planner-domain0.sqlite3 --trace"


@dataclass
class Tally:
    """The replay ends at the first ``difference``, since all that follows would differ too."""

    events: int = 0
    decisions: int = 0
    dispatches: int = 0
    goals: int = 0
    difference: dict[str, object] | None = None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("journal", metavar="JOURNAL", type=Path, help="the journal file")

    parser.add_argument(
        "--trace", action="store_true", help="print each event and its decisions as a line of JSON"
    )
    add_json(parser)


def run(arguments: argparse.Namespace) -> Exit:
    try:
        with read_journal(arguments.journal) as journal:
            tally = _compare(replay(journal), arguments.trace and not arguments.json)
    except JournalError as error:
        raise refusal(str(error)) from error
    if arguments.json:
        show_json({"status": "different" if tally.difference else "same", **asdict(tally)})
    elif tally.difference:
        show(f"different after {tally.events:,} events")
        for label, value in tally.difference.items():
            show(f"  {label:9}{value}")
    else:
        show(
            f"same: {tally.events:,} events gave {tally.decisions:,} decisions"
            f" (steps dispatched: {tally.dispatches:,}; goals ended: {tally.goals:,})"
        )
    return Exit.FAILED if tally.difference else Exit.SUCCESS


def _compare(steps: Iterable[Replayed], trace: bool) -> Tally:
    tally = Tally()
    for step in steps:
        if trace:
            line = {"record": step.number, "time": step.entry.now.ros}
            decisions = list(map(encode, step.commands))
            show(json.dumps({**line, "event": encode(step.entry.event), "decisions": decisions}))
        if not step.agrees:
            tally.difference = {
                "record": step.number,
                "event": str(step.entry.event),
                "recorded": list(map(str, step.entry.commands)),
                "replayed": list(map(str, step.commands)),
            }
            break
        tally.events += 1
        tally.decisions += len(step.commands)
        tally.dispatches += sum(isinstance(command, Dispatch) for command in step.commands)
        tally.goals += sum(isinstance(command, GoalEnded) for command in step.commands)
    return tally
