"""What a message may hold."""

import math
import re
from collections.abc import Iterable
from itertools import chain

from strips_planner_ros.model.errors import refusal
from strips_planner_ros.planners.registry import PLANNERS

MOST_CHARACTERS = 8_000_000
#: The executor takes a statement whole, and skills halt if it is away for two seconds.
MOST_STATED = 150_000
LONGEST_NAME = 200
LONGEST_TIME = 366 * 86400.0
_NAME = re.compile(r"(?<!\S)(?<!- )[^\s-]")


def check_statement(facts: Iterable[str], *others: Iterable[str]) -> None:
    """Of an observation or an update. ``(not (p))`` and ``(= (f) 1)`` are one fact each."""
    check_size(facts, *others)
    text = " ".join(facts).lower()
    count = text.count("(") - text.count("(not") - text.count("(=")
    count += sum(entry.count("(") or len(_NAME.findall(entry)) for entry in chain(*others))
    if count > MOST_STATED:
        message = f"the message has {count:,} facts and names, and the limit is {MOST_STATED:,}"
        raise refusal(message, "send them in several")


def check_size(*texts: Iterable[str]) -> None:
    size = sum(len(text) + 1 for group in texts for text in group)
    if size > MOST_CHARACTERS:
        raise refusal(f"the message has {size:,} characters, and the limit is {MOST_CHARACTERS:,}")


def checked_name(field: str, name: str) -> str:
    if len(name) > LONGEST_NAME:
        raise refusal(f"{field} is longer than {LONGEST_NAME} characters")
    return name


def checked_planner(name: str) -> str:
    planner = checked_name("planner", name).strip().lower()
    if planner not in PLANNERS:
        raise refusal(f"there is no planner '{name}'; choose from {', '.join(PLANNERS)}")
    return planner


def checked_seconds(field: str, seconds: float) -> float:
    """Infinity is how people ask for no limit."""
    if math.isnan(seconds) or seconds < 0.0:
        raise refusal(f"{field} is {seconds:g}, not a number of seconds")
    return min(seconds, LONGEST_TIME)
