"""The arguments that several commands take."""

import argparse
import math
import os
import re
from collections.abc import Callable
from pathlib import Path

from strips_planner_ros.model.budget import DEFAULT_MEMORY_LIMIT
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.pddl.reader import parse_domain, parse_problem, read_source


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("domain", metavar="DOMAIN", help="the PDDL domain file")
    parser.add_argument("problem", metavar="PROBLEM", help="the PDDL problem file")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def load_task(arguments: argparse.Namespace) -> Problem:
    domain = parse_domain(read_source(arguments.domain))
    return parse_problem(read_source(arguments.problem), domain)


def positive_number(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"expected a number above 0, not {text!r}")
    return float(text)


def positive_integer(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def output_file(suffixes: tuple[str, ...]) -> Callable[[str], Path]:
    """The type of an argument that is refused before the work, and not after it."""

    def checked(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"the name must end in {', '.join(suffixes)}")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise argparse.ArgumentTypeError(f"{text!r} cannot be written")
        return path

    return checked


def add_limits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time-limit",
        type=positive_number,
        metavar="S",
        help="seconds, not counting the loading of kernels (default: none)",
    )
    parser.add_argument(
        "--memory-limit",
        type=positive_number,
        metavar="MB",
        help=f"megabytes for grounding and search (default: {DEFAULT_MEMORY_LIMIT:g})",
    )


def add_node(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--node",
        type=_node_name,
        default="strips_planner",
        metavar="NAME",
        help="the planner node, with its namespace (default: %(default)s)",
    )


def _node_name(text: str) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not the name of a node")
    return text


def add_robot(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("robot", metavar="ROBOT", type=Path, help="the robot's YAML file")
    parser.add_argument(
        "--namespace", type=_node_name, metavar="NAME", help="the robot's namespace"
    )


def ros_arguments(arguments: argparse.Namespace) -> list[str]:
    namespace = arguments.namespace
    return ["--ros-args", "--remap", f"__ns:=/{namespace.lstrip('/')}"] if namespace else []
