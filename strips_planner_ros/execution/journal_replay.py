"""Runs a journal through the executive again."""

from collections.abc import Iterator
from typing import NamedTuple

from strips_planner_ros.execution.commands import Command
from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.execution.journal_format import Checkpoint, Entry, JournalReader


class Replayed(NamedTuple):
    """An entry, what is decided for it now, and the executive just after that."""

    number: int
    entry: Entry
    commands: tuple[Command, ...]
    executive: Executive

    @property
    def agrees(self) -> bool:
        return self.commands == self.entry.commands


def replay(journal: JournalReader) -> Iterator[Replayed]:
    """Nothing is planned or sent: plans and results are among the recorded events."""
    for number, record in journal.records():
        if isinstance(record, Checkpoint):
            executive = Executive(journal.problem, record.settings, record.state)
        else:
            commands = tuple(executive.step(record.event, record.now))
            yield Replayed(number, record, commands, executive)
