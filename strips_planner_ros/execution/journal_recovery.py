"""What a starting node makes of the journal that it finds."""

import fcntl
import glob
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.execution.journal_format import (
    Checkpoint,
    DamagedJournalError,
    Header,
    JournalError,
    JournalReader,
    journal_errors,
    read_journal,
)
from strips_planner_ros.model.problem import Problem

_EARLIER_JOURNALS_KEPT = 10
_SIDE_FILES = ("-wal", "-shm", "-journal")


class Recovery(NamedTuple):
    """The executive's last ``state``, if there is one to go on from, and what to tell the user."""

    state: dict[str, Any] | None = None
    news: str = ""
    damaged: bool = False
    macros: dict[str, Any] | None = None


def claim(path: Path) -> BinaryIO:
    """Keep other nodes from this journal, until the returned file or its process is closed."""
    with journal_errors(path):
        if path.exists() and not path.is_file():
            raise JournalError(f"{path} cannot be used: it is not a file")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.fdopen(os.open(f"{path}.lock", os.O_CREAT | os.O_WRONLY, 0o600), "wb")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            raise JournalError(f"{path} is in use by another node") from None
    return lock


def recover(path: Path, header: Header, problem: Problem, restore: bool = True) -> Recovery:
    """Leaves ``path`` fit to append to: a journal that cannot be continued is moved aside."""
    if not path.exists():
        return Recovery()
    try:
        _roll_back(path)
        with read_journal(path) as journal:
            if journal.is_blank():
                return Recovery()
            objection = _objection(journal, header, problem, restore)
            if not objection:
                journal.check_pages()
                return _restored(journal, problem)
    except DamagedJournalError as error:
        return Recovery(news=f"{error}. It is kept as {_move_aside(path, 'damaged')}", damaged=True)
    kept = _move_aside(path, "earlier")
    for oldest in _earlier_journals(path)[:-_EARLIER_JOURNALS_KEPT]:
        for suffix in ("", *_SIDE_FILES):
            Path(f"{oldest}{suffix}").unlink(missing_ok=True)
    return Recovery(news=f"Starting a new journal, as {objection}. The old one is kept as {kept}")


def _roll_back(path: Path) -> None:
    """A power cut as the log is switched on or off leaves a change that only a writer can undo."""
    if Path(f"{path}-journal").exists():
        with journal_errors(path), closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA schema_version")


def _objection(journal: JournalReader, header: Header, problem: Problem, restore: bool) -> str:
    if journal.header.node != header.node:
        raise JournalError(f"{journal.path} belongs to the node {journal.header.node!r}")
    if not restore:
        return "'restore' is off"
    # Models are compared where texts differ: a new comment does not make another problem.
    if journal.header != header and journal.problem != problem:
        return "the domain or the problem has changed"
    return ""


def _restored(journal: JournalReader, problem: Problem) -> Recovery:
    executive = macros = None
    for number, record in journal.records(journal.latest_checkpoint()):
        try:
            if isinstance(record, Checkpoint):
                executive = Executive(problem, record.settings, record.state)
                macros = record.macros
            elif executive:
                executive.step(record.event, record.now)
        except Exception as error:
            cause = f"record {number} cannot be run again: {error!r}"
            raise DamagedJournalError(f"{journal.path} is damaged: {cause}") from error
    if executive is None:
        raise DamagedJournalError(f"{journal.path} is damaged: it has no checkpoint")
    return Recovery(executive.snapshot(), f"Restored the world from {journal.path}", macros=macros)


def _move_aside(path: Path, label: str) -> Path:
    kept = Path(f"{path}.{label}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}")
    with journal_errors(path):
        for suffix in ("", *_SIDE_FILES):
            if (file := Path(f"{path}{suffix}")).exists():
                file.rename(f"{kept}{suffix}")
    return kept


def _earlier_journals(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{glob.escape(path.name)}.earlier-*Z"))
