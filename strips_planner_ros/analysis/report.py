"""A journal as one page that needs nothing but a browser."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from importlib.resources import files
from typing import Any

from strips_planner_ros.execution.commands import PlanAdopted
from strips_planner_ros.execution.events import Observed, Statement, StepEnded
from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.execution.journal_format import JournalReader
from strips_planner_ros.execution.journal_replay import Replayed, replay
from strips_planner_ros.execution.news import News, news_of
from strips_planner_ros.model.formulas import written

#: A world of this many facts is looked at after each observation; one twice as large, after two.
_FACTS_BY_LOOK = 2000
_MOST_QUOTED = 200


class _Chronicle:
    """An event is a time, a kind, a message, and the beliefs that it brought and took away."""

    def __init__(self) -> None:
        self.events: list[list[Any]] = []
        self.plans: list[dict[str, Any]] = []
        self.bars: dict[str, dict[str, Any]] = {}
        self.beliefs: dict[object, int] = {}
        self._believed: set[object] = set()
        self._revision: tuple[Executive, int] | None = None
        self._steps: list[str] = []
        self._unlooked = 0

    def add(self, replayed: Replayed) -> None:
        time, told = replayed.entry.now.ros, list(_news(replayed))
        gained, lost = self._changes(replayed.executive, is_due=len(told) != 1)
        if not told and (gained or lost):
            told = [News("world", "the believed world changed")]
        for news in told:
            self.events.append([time, news.kind, news.message, gained, lost])
            gained, lost = [], []
            if news.kind == "dispatch":
                self.bars[news.execution_id] = {"start": time}
            elif news.kind == "step" and news.execution_id in self.bars:
                ending = news.message.removeprefix(news.step).split()[-1]
                self.bars[news.execution_id] |= {"end": time, "ending": ending}
        for command in replayed.entry.commands:
            if isinstance(command, PlanAdopted):
                before, self._steps = self._steps, [step.name for step in command.steps]
                lines = list(_differences(before, self._steps))
                self.plans.append({"time": time, "method": command.method, "lines": lines})

    def _changes(self, executive: Executive, is_due: bool) -> tuple[list[int], list[int]]:
        world = executive.world
        self._unlooked += _FACTS_BY_LOOK
        is_due |= self._unlooked >= len(self._believed)
        if self._revision == (executive, world.revision) or not is_due:
            return [], []
        self._revision, self._unlooked = (executive, world.revision), 0
        before = self._believed
        self._believed = {
            *world.facts,
            *(written("=", *pair) for pair in world.values.items()),
            *(f"unknown: {atom}" for atom in world.unknown()),
        }
        number = self.beliefs.setdefault
        gained = [number(belief, len(self.beliefs)) for belief in self._believed - before]
        return gained, [self.beliefs[belief] for belief in before - self._believed]


def _differences(old: list[str], new: list[str]) -> Iterator[str]:
    """``difflib.ndiff`` also compares letters, which takes minutes on long plans."""
    for tag, old_start, old_end, start, end in SequenceMatcher(a=old, b=new).get_opcodes():
        if tag != "equal":
            yield from (f"- {step}" for step in old[old_start:old_end])
        yield from (f"{' ' if tag == 'equal' else '+'} {step}" for step in new[start:end])


def _news(replayed: Replayed) -> Iterator[News]:
    event = replayed.entry.event
    if isinstance(event, Statement):
        said = " ".join(event.facts)
        said = said if len(said) <= _MOST_QUOTED else f"{said[:_MOST_QUOTED]}…"
        if isinstance(event, Observed):
            yield News("observation", f"{event.source}: {said}")
        else:
            yield News("update", said)
    elif isinstance(event, StepEnded) and event.message:
        yield News("skill", f"{event.ending}: {event.message}")
    if replayed.entry.commands:
        plan = replayed.executive.plan_view()
        yield from filter(None, (news_of(command, plan) for command in replayed.entry.commands))


def report(journal: JournalReader) -> str:
    chronicle = _Chronicle()
    for replayed in replay(journal):
        chronicle.add(replayed)
    data = {
        "node": journal.header.node,
        "events": chronicle.events,
        "plans": chronicle.plans,
        "bars": list(chronicle.bars.values()),
        "beliefs": list(map(str, chronicle.beliefs)),
    }
    # With no "<" in the data, nothing in it can end its script element.
    encoded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    page = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return page.replace("{data}", encoded)
