"""The journal's tables, and how to read them. ``docs/journal.md`` describes the format."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from strips_planner_ros.execution import codec
from strips_planner_ros.execution.commands import Command
from strips_planner_ros.execution.events import Event, Now
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.model.errors import ModelError, Source
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.pddl.reader import parse_domain, parse_problem

VERSION = 1
APPLICATION_ID = int.from_bytes(b"STRP")
_ROWS_AT_ONCE = 250

SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
    "CREATE TABLE header (node TEXT NOT NULL, domain TEXT NOT NULL, problem TEXT NOT NULL)",
    "CREATE TABLE records (number INTEGER PRIMARY KEY, is_checkpoint, checksum, body)",
    "CREATE INDEX checkpoints ON records (number) WHERE is_checkpoint",
)


class JournalError(Exception):
    """The journal cannot be used. The message names the file and the cause."""


class DamagedJournalError(JournalError):
    """The file is there, but does not hold what was written."""


class Header(NamedTuple):
    """Whose journal it is: the node's full name, and the PDDL text that it was started with."""

    node: str
    domain: str
    problem: str


class Checkpoint(NamedTuple):
    """The executive's whole state, from which the entries after it can be run again."""

    settings: Settings
    state: dict[str, Any]
    macros: dict[str, Any] | None = None


class Entry(NamedTuple):
    """One step of the executive: what it was told, when, and what it decided."""

    now: Now
    event: Event
    commands: tuple[Command, ...]


Record: TypeAlias = Checkpoint | Entry


def row_of(record: Record) -> tuple[bool, int, bytes]:
    """SQLite does not notice a changed byte inside a row, so each has a checksum."""
    if isinstance(record, Checkpoint):
        settings = codec.to_data(Settings, record.settings)
        body = zlib.compress(_json_in_pieces(record._asdict() | {"settings": settings}), level=1)
    else:
        event, commands = codec.encode(record.event), list(map(codec.encode, record.commands))
        body = _json({"now": record.now, "event": event, "commands": commands})
    return isinstance(record, Checkpoint), zlib.crc32(body), body


def _json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()


def _json_in_pieces(data: object) -> bytes:
    """One call for a large world would keep the interpreter from the executor for 0.1 s."""
    if isinstance(data, dict):
        pairs = (b"%b:%b" % (_json(key), _json_in_pieces(value)) for key, value in data.items())
        return b"{%b}" % b",".join(pairs)
    if isinstance(data, list):
        starts = range(0, len(data), _ROWS_AT_ONCE)
        return b"[%b]" % b",".join(_json(data[i : i + _ROWS_AT_ONCE])[1:-1] for i in starts)
    return _json(data)


def _record_of(is_checkpoint: bool, body: bytes) -> Record:
    if is_checkpoint:
        data = json.loads(zlib.decompress(body))
        return Checkpoint(
            codec.from_data(Settings, data["settings"]), data["state"], data["macros"]
        )
    data = json.loads(body)
    commands = tuple(map(codec.decode, data["commands"]))
    return Entry(Now(*data["now"]), codec.decode(data["event"]), commands)


class JournalReader:
    """A journal as it stood when it was opened, even while its node goes on writing."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection

    def is_blank(self) -> bool:
        """So is a file whose node was killed before its first commit."""
        return not self._value("SELECT count(*) FROM sqlite_master")

    def check_pages(self) -> None:
        if (verdict := self._value("PRAGMA quick_check(1)")) != "ok":
            raise self._damage(verdict.splitlines()[-1])

    @cached_property
    def header(self) -> Header:
        if self._value("PRAGMA application_id") != APPLICATION_ID:
            raise JournalError(f"{self.path} is not a journal")
        if (version := self._value("PRAGMA user_version")) != VERSION:
            raise JournalError(f"{self.path} has journal format {version}; this reads {VERSION}")
        row = self._connection.execute("SELECT node, domain, problem FROM header").fetchone()
        if row is None or not all(isinstance(text, str) for text in row):
            raise self._damage("its header is missing")
        return Header(*row)

    @cached_property
    def problem(self) -> Problem:
        try:
            domain = parse_domain(Source("domain", self.header.domain))
            return parse_problem(Source("problem", self.header.problem), domain)
        except ModelError as error:
            raise self._damage(f"its PDDL does not parse: {error.diagnostics[0]}") from error

    def latest_checkpoint(self) -> int:
        return self._value("SELECT max(number) FROM records WHERE is_checkpoint") or 0

    def records(self, first: int = 0) -> Iterator[tuple[int, Record]]:
        """The numbered records from ``first`` on. The oldest that is kept is a checkpoint."""
        _ = self.header
        query = "SELECT * FROM records WHERE number >= ? ORDER BY number"
        previous = None
        for number, is_checkpoint, checksum, body in self._connection.execute(query, (first,)):
            if not is_checkpoint and number - 1 != previous:
                raise self._damage(f"record {number - 1} is missing")
            if not isinstance(body, bytes) or zlib.crc32(body) != checksum:
                raise self._damage(f"record {number} fails its checksum")
            try:
                record = _record_of(is_checkpoint, body)
            except (KeyError, TypeError, ValueError, zlib.error) as error:
                raise self._damage(f"record {number} cannot be read: {error!r}") from error
            yield number, record
            previous = number

    def _value(self, query: str) -> Any:
        return self._connection.execute(query).fetchone()[0]

    def _damage(self, cause: str) -> DamagedJournalError:
        return DamagedJournalError(f"{self.path} is damaged: {cause}")


@contextmanager
def read_journal(path: Path) -> Iterator[JournalReader]:
    """Open a journal without changing it. Every fault in it comes out as a ``JournalError``."""
    if not path.is_file():
        raise JournalError(f"{path}: no such file")
    # A long reading of the file itself would keep a running node from emptying its log.
    with journal_errors(path), closing(sqlite3.connect("")) as copy:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as original:
            original.execute("PRAGMA schema_version")  # A backup would wait for ever on a lock.
            original.backup(copy)
        yield JournalReader(path, copy)


@contextmanager
def journal_errors(path: Path) -> Iterator[None]:
    """Tells a bad file from a bad disk or folder, which leaves the file as good as it was."""
    try:
        yield
    except OSError as error:
        raise JournalError(f"{path} cannot be used: {error.strerror}") from error
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise DamagedJournalError(f"{path} is damaged: {error}") from error
        raise JournalError(f"{path} cannot be used: {error}") from error
