"""Finds the command, imports its module alone, and turns whatever ends it into an exit code.

A command's module has a docstring for its help, an ``EXAMPLE``, ``configure(parser)`` to add
its arguments, and ``run(arguments)``, which returns the exit code.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from strips_planner_ros.cli.console import Exit, report_diagnostics, show_json, tell
from strips_planner_ros.model.budget import BudgetSpentError
from strips_planner_ros.model.errors import ModelError, UnsupportedError

PROGRAM = "strips-planner"
# Loading and reading make many objects and few cycles, so collections can be far apart.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

# Each command's module in this package, and its line in the list of commands.
COMMANDS = {
    "solve": ("solve", "find a plan"),
    "validate": ("validate", "check a plan, and name the first step that fails"),
    "check": ("check", "report errors and likely mistakes in a domain and a problem"),
    "explain": ("explain", "say why there is no plan, or why each step is there"),
    "draw": ("draw", "draw the states, a plan, its triangle table or the planning graph"),
    "ground": ("ground", "list the ground operators, and count them"),
    "demo": ("demo", "run a whole mission in a simulator"),
    "run": ("run", "start the planner and the bindings that a robot's file describes"),
    "doctor": ("doctor", "check a robot's file against the running robot; nothing moves"),
    "template": ("template", "copy the configuration of a UR5e and its gripper"),
    "import": ("import_commands", "turn a PlanSys2 command file into a problem"),
    "shell": ("shell", "ask and tell facts, plan and run"),
    "watch": ("watch", "show a running planner's goal, steps and health"),
    "report": ("report", "write a journal as an HTML page"),
    "replay": ("replay", "run a journal through the executive again, and compare decisions"),
    "warm-up": ("warm_up", "compile the kernels now, so that no later run waits"),
}


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    """A parser that lists every command, and knows the arguments of the ``chosen`` one."""
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Plan with PDDL, and run plans on ROS 2 robots.",
        epilog=f"example:\n  {PROGRAM} solve domain.pddl problem.pddl",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True, title="commands")
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=parser.formatter_class)
        if name == chosen:
            module = import_module(f"{__package__}.{module_name}")
            command.description = module.__doc__
            command.epilog = f"example:\n  {module.EXAMPLE}"
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser


def program() -> int:
    """``main``, for a process that does nothing else."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = main()
    gc.freeze()  # Python would look for cycles again as it exits.
    return code


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # Plans are UTF-8.
    try:
        arguments = build_parser(words[0] if words else None).parse_args(words or ["--help"])
        code = _run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.BROKEN_PIPE
    except OSError as error:
        tell(f"error: {error}")
        return Exit.BAD_INPUT
    return code


def _run(arguments: argparse.Namespace) -> int:
    try:
        return int(arguments.run(arguments))
    except ModelError as error:
        report_diagnostics(error.diagnostics, as_json=getattr(arguments, "json", False))
        return Exit.BAD_INPUT
    except UnsupportedError as error:
        return _give_up(arguments, "unsupported", str(error), Exit.UNSUPPORTED)
    except BudgetSpentError as spent:
        return _give_up(arguments, spent.status, str(spent), Exit.LIMIT)
    except MemoryError:
        return _give_up(arguments, "out of memory", "the system has no more memory", Exit.LIMIT)


def _give_up(arguments: argparse.Namespace, status: str, reason: str, code: Exit) -> Exit:
    tell(f"error: {reason}")
    if getattr(arguments, "json", False):
        show_json({"status": status, "reason": reason})
    return code
