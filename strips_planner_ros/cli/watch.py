"""Show a running planner's goal, steps, divergences and health. The key q ends it."""

import argparse
import curses
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from strips_planner_ros.cli.arguments import add_node
from strips_planner_ros.cli.console import Exit
from strips_planner_ros.cli.extras import require_ros
from strips_planner_ros.model.errors import refusal
from strips_planner_ros.pddl.report import harmless

if TYPE_CHECKING:
    from strips_planner_ros.ros.onlooker import Onlooker

EXAMPLE = "strips-planner watch --node /shakey/strips_planner"
_REFRESH_MILLISECONDS = 200


def configure(parser: argparse.ArgumentParser) -> None:
    add_node(parser)


def run(arguments: argparse.Namespace) -> Exit:
    require_ros()
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise refusal("watch needs a terminal", "for a log, echo the topic ~/events")
    try:
        curses.setupterm()
    except curses.error:
        raise refusal("watch does not know this terminal", "run `export TERM=xterm`") from None
    from strips_planner_ros.ros.client import PlannerClient
    from strips_planner_ros.ros.onlooker import Onlooker

    with PlannerClient(arguments.node) as client:
        curses.wrapper(_show, Onlooker(client.node, arguments.node), arguments.node)
    return Exit.SUCCESS


def _show(screen: curses.window, onlooker: "Onlooker", node: str) -> None:
    screen.timeout(_REFRESH_MILLISECONDS)
    while screen.getch() != ord("q"):
        height, width = screen.getmaxyx()
        share = max((height - 8) // 3, 1)
        state = "q quits" if onlooker.is_connected() else "waiting for the node; q quits"
        sections = {
            f"{node} ({state})": [f"goal: {onlooker.plan.goal or 'none'}"],
            f"Plan {onlooker.plan.revision}": onlooker.steps(share),
            "Divergences and repairs": list(onlooker.events.copy())[-share:],
            "Health": onlooker.health[:share],
        }
        screen.erase()
        row = 0
        for title, lines in sections.items():
            for line in (title, *lines, ""):
                style = curses.A_BOLD if line is title else curses.A_NORMAL
                with suppress(curses.error):  # The window is too small for the line.
                    screen.addnstr(row, 0, harmless(line).replace("\n", " "), width - 1, style)
                row += 1
