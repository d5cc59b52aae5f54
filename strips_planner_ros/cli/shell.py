"""Ask and tell facts, plan and run: against a running node, or on two files alone."""

import argparse
import cmd
import os
import readline
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from strips_planner_ros.cli.arguments import add_node, load_task
from strips_planner_ros.cli.console import Exit, report_diagnostics, show, tell
from strips_planner_ros.cli.extras import require_ros
from strips_planner_ros.cli.warm_up import load_kernels
from strips_planner_ros.model.errors import ModelError, PlannerError, UnsupportedError, refusal

if TYPE_CHECKING:
    from strips_planner_ros.cli.sessions import Session

EXAMPLE = "strips-planner shell domain.pddl problem.pddl"
_HISTORY_LINES = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("domain", metavar="DOMAIN", nargs="?", help="without it, talk to a node")
    parser.add_argument("problem", metavar="PROBLEM", nargs="?")
    add_node(parser)


def run(arguments: argparse.Namespace) -> Exit:
    from strips_planner_ros.cli.sessions import FileSession, NodeSession

    if arguments.domain and not arguments.problem:
        raise refusal("a domain needs a problem")
    with ExitStack() as stack:
        session: Session
        if arguments.domain:
            session = FileSession(problem := load_task(arguments))
            load_kernels(problem=problem)
        else:
            require_ros()
            session = NodeSession(arguments.node)
            stack.callback(session.client.close)
        if sys.stdin.isatty():
            stack.callback(_save_history, _load_history())
        readline.set_completer_delims(" ()")
        shell = _Shell(session)
        while not shell.has_ended:
            try:
                shell.cmdloop()
            except KeyboardInterrupt:
                show("")
    return Exit.SUCCESS


def _load_history() -> Path:
    folder = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
    path = folder / "strips_planner_ros" / "history"
    readline.set_history_length(_HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(path)
    return path


def _save_history(path: Path) -> None:
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        readline.write_history_file(path)


class _Shell(cmd.Cmd):
    prompt = "planner> "

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session, self.has_ended = session, False

    def onecmd(self, line: str) -> bool:
        try:
            super().onecmd("quit" if line == "EOF" else line)
        except ModelError as error:
            report_diagnostics(error.diagnostics)
        except (PlannerError, UnsupportedError) as error:
            tell(f"error: {error}")
        return self.has_ended

    def emptyline(self) -> bool:
        """By default it would repeat the last command, which may move a robot."""
        return False

    def default(self, line: str) -> None:
        tell(f"error: there is no command '{line.split()[0]}'; try help")

    def completedefault(self, text: str, *_: Any) -> list[str]:
        return sorted({name for name in self._session.names() if name.startswith(text.lower())})

    def do_facts(self, text: str) -> None:
        """facts [TEXT]: list what is believed, or those facts that have TEXT in them"""
        show("\n".join(fact for fact in self._session.facts() if text.lower() in fact))

    def do_ask(self, formula: str) -> None:
        """ask (at ?box room1): is it believed, and for which objects?"""
        answers = self._session.ask(formula)
        lines = [", ".join(map(" = ".join, answer.items())) or "yes" for answer in answers or ()]
        show("\n".join(lines) or ("unknown" if answers is None else "no"))

    def do_tell(self, facts: str) -> None:
        """tell (open door1) (not (open door2)): state facts"""
        self._session.tell(facts)

    def do_object(self, objects: str) -> None:
        """object box4 - box: add objects"""
        self._session.declare(objects)

    def do_plan(self, goal: str) -> None:
        """plan [GOAL]: find a plan; nothing moves"""
        show(self._session.plan(goal))

    def do_why(self, goal: str) -> None:
        """why [GOAL]: say why there is no plan"""
        show(self._session.explain(goal))

    def do_run(self, goal: str) -> None:
        """run GOAL: achieve it. A node moves its robot, and Ctrl-C cancels"""
        show(self._session.run(goal))

    def do_quit(self, _: str) -> None:
        """quit: leave the shell"""
        self.has_ended = True
