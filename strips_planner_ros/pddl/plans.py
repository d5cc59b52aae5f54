"""Reads a plan in the IPC's format, or from what a planner printed around it."""

import math
import re

from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.plan import Plan, Step
from strips_planner_ros.model.problem import Problem, Signature
from strips_planner_ros.pddl.checker import NUMBER, Checker
from strips_planner_ros.pddl.syntax import Node, normalise

_STEP = re.compile(
    rf"\s*+(?:(?:(?P<start>{NUMBER})\s*+:\s*+)?"
    rf"\(\s*+(?P<action>[^\s()]++)(?P<arguments>[^()]*+)\)"
    rf"(?:\s*+\[\s*+(?P<duration>{NUMBER})\s*+\])?"
    rf"|(?P<other>[^\r\n]++))"
)

# In a planner's whole output, the line that announces a plan, and then the plan.
_LOGS = (
    # POPF, at its end or on its way.
    r"(?:;;;; Solution Found|; Plan found with metric).*\n?((?:[ \t]*[;0-9].*\n?)*)",
    # ENHSP.
    r"\nFound Plan:.*\n((?:.*\S.*\n?)*)",
    # Fast Downward, which omits the brackets. A search that has failed gives no length.
    r" Actual search time: .*\n((?:.* \([0-9.]+\)\s*?\n)*)(?=.* Plan length: )",
    # Kairos.
    r"\n; better plan \d+.*((?:\n(?!; better plan).*)*)",
)
_A_STEP = "a step, such as (move a b) or 0.5: (move a b) [2]"
_BARE_STEP = re.compile(r"^([^\s(;][^(\n]*) \([0-9.]+\)\s*?$", re.MULTILINE)


def _without_log(source: Source) -> Source:
    """The last plan in a planner's output, on the lines where it stood."""
    text = source.text
    for pattern in _LOGS:
        if plans := list(re.finditer(pattern, text)):
            steps = _BARE_STEP.sub(r"(\1)", plans[-1][1])
            return Source(source.name, "\n" * text.count("\n", 0, plans[-1].start(1)) + steps)
    return source


def read_plan(source: Source, problem: Problem) -> Plan:
    """Names and counts are checked here. Whether the steps make sense is the validator's job."""
    source, text = normalise(_without_log(source))
    checker = Checker(source, problem.domain, problem.objects)
    actions, objects = problem.domain.actions, problem.objects
    steps: list[Step] = []
    if _is_log_without_plan(text, problem):
        first = Node(text.split(maxsplit=1)[0], len(text) - len(text.lstrip()))
        checker.expected(first, _A_STEP, "no line is a step: did the planner find a plan?")
        checker.finish()
    for match in _STEP.finditer(text.rstrip()):
        start, name, body, duration, other = match.groups()
        if other:
            place = Node(other.split()[0], match.start("other"))
            checker.expected(place, _A_STEP)
            continue
        action, arguments = actions.get(name), tuple(body.split())
        if (
            action is None
            or len(arguments) != len(action.parameters)
            or not all(map(objects.__contains__, arguments))
        ):
            _explain(checker, match)
            continue
        if action.duration is None:
            duration = None
        step = Step(name, arguments, _time(checker, match, start), _time(checker, match, duration))
        if steps and (steps[0].start is None) != (start is None):
            checker.fail(_node(match), "either every step has a start time, or none has")
        steps.append(step)
    checker.finish()
    # Without time, 0, 1, 2, ... only number the steps, as ENHSP does.
    if not problem.is_timed and all(step.start == number for number, step in enumerate(steps)):
        steps = [step._replace(start=None) for step in steps]
    return Plan(tuple(steps))


def _is_log_without_plan(text: str, problem: Problem) -> bool:
    has_other_lines = False
    for match in _STEP.finditer(text.rstrip()):
        if match["action"] in problem.domain.actions:
            return False
        has_other_lines |= bool(match["other"])
    return has_other_lines


def _node(match: re.Match[str]) -> Node:
    return Node(match["action"], match.start("action"), match["arguments"], match.end("action"))


def _time(checker: Checker, match: re.Match[str], text: str | None) -> float | None:
    if text is None:
        return None
    if not 0 <= (time := float(text)) < math.inf:
        checker.fail(_node(match), f"times and durations are finite and 0 or more, not {text[:40]}")
    return time


def _explain(checker: Checker, match: re.Match[str]) -> None:
    node = _node(match)
    if action := checker.domain.actions.get(node.head):
        checker.arguments(node, Signature(action.name, action.parameters), {})
        if "?" in match["arguments"]:
            checker.fail(node, "a step cannot hold variables")
    else:
        checker.unknown(node, "action", checker.domain.actions)
