"""Writes the journal on a thread of its own, so that nobody waits for the disk but by choice."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import TypeAlias

from strips_planner_ros.execution.journal_format import (
    SCHEMA,
    Checkpoint,
    Header,
    JournalError,
    Record,
    journal_errors,
    row_of,
)

# Called on the writer's thread: with "" once the record is on disk, else with the fault.
Receipt: TypeAlias = Callable[[str], None]

_MEGABYTE = 1 << 20
_CHECKPOINTS_PER_JOURNAL = 8
_LONGEST_DELAY = 0.1
_MOST_WAITING = 50_000


class Journal:
    """Appends records in order, and forgets the oldest to stay within ``size_limit`` megabytes.

    After a failed write ``fault`` says why, and entries are dropped until a checkpoint has been
    written: without the lost ones they could not be run again.
    """

    def __init__(self, path: Path, header: Header, start: Checkpoint, size_limit: float) -> None:
        self.path = path
        self.fault = ""
        self._size_limit = size_limit * _MEGABYTE
        self._since_checkpoint = 0
        self._checkpoint_waiting = False
        self._has_gap = False
        self._waiting: list[tuple[Record, Receipt | None]] = []
        self._lock = Lock()
        self._wanted = Event()
        self._closing = False
        self._syncing: bool | None = None
        with journal_errors(path):
            self._connection = _connect(path)
            try:
                self._begin(header, start)
            except BaseException:
                self._connection.close()
                raise
        self._writer = Thread(target=self._write_until_closed, name="journal", daemon=True)
        self._writer.start()

    @property
    def checkpoints_owed(self) -> float:
        """At 1 a checkpoint is due. By 2 it must be written, or the size limit is passed."""
        if self._checkpoint_waiting:
            return 0.0
        return self._since_checkpoint * _CHECKPOINTS_PER_JOURNAL / self._size_limit

    def append(self, record: Record, receipt: Receipt | None = None) -> None:
        """With a ``receipt`` the record is synced at once; else it is written within 0.1 s."""
        with self._lock:
            if isinstance(record, Checkpoint):
                self._checkpoint_waiting, self._has_gap = True, False
            if len(self._waiting) < _MOST_WAITING or receipt or isinstance(record, Checkpoint):
                self._waiting.append((record, receipt))
            else:
                self.fault = f"{self.path} cannot be used: the disk is too slow"
                self._has_gap = True
        if receipt:
            self._wanted.set()

    def close(self) -> None:
        """Write what is waiting, and leave one self-contained file."""
        self._closing = True
        self._wanted.set()
        self._writer.join()
        with suppress(sqlite3.Error):
            self._connection.execute("PRAGMA journal_mode = DELETE")
        self._connection.close()

    def _begin(self, header: Header, start: Checkpoint) -> None:
        with self._transaction(sync=True):
            if not self._value("SELECT count(*) FROM sqlite_master"):
                for statement in SCHEMA:
                    self._connection.execute(statement)
                self._connection.execute("INSERT INTO header VALUES (?, ?, ?)", header)
            self._insert(start)

    def _write_until_closed(self) -> None:
        closing = False
        while not closing:
            self._wanted.wait(_LONGEST_DELAY)
            self._wanted.clear()
            closing = self._closing
            with self._lock:
                batch, self._waiting = self._waiting, []
            if batch:
                receipts = [receipt for _, receipt in batch if receipt]
                self._write([record for record, _ in batch], sync=bool(receipts) or closing)
                for receipt in receipts:
                    receipt(self.fault)

    def _write(self, records: list[Record], sync: bool) -> None:
        checkpoints = [i for i, record in enumerate(records) if isinstance(record, Checkpoint)]
        mending = bool(self.fault)
        if mending and not checkpoints:
            return
        try:
            with journal_errors(self.path), self._transaction(sync):
                for record in records[checkpoints[-1] if mending else 0 :]:
                    self._insert(record)
        except JournalError as error:
            self.fault = str(error)
        except Exception as error:  # Were this thread to die, no receipt would ever come.
            self.fault = f"{self.path} cannot be written: {error!r}"
        else:
            with self._lock:
                if mending and not self._has_gap:
                    self.fault = ""
        if checkpoints:
            self._checkpoint_waiting = False

    @contextmanager
    def _transaction(self, sync: bool) -> Iterator[None]:
        # In WAL mode NORMAL survives a killed process, and FULL a power cut too.
        if sync != self._syncing:
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
            self._syncing = sync
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def _insert(self, record: Record) -> None:
        row = row_of(record)
        self._connection.execute("INSERT INTO records VALUES (NULL, ?, ?, ?)", row)
        if isinstance(record, Checkpoint):
            self._since_checkpoint = 0
            self._forget_oldest(room=len(row[-1]))
        else:
            self._since_checkpoint += len(row[-1])

    def _forget_oldest(self, room: int) -> None:
        """Make room for the next checkpoint and for the entries before it, pages half empty."""
        room += int(4 * self._size_limit / _CHECKPOINTS_PER_JOURNAL)
        second = "SELECT number FROM records WHERE is_checkpoint ORDER BY number LIMIT 1 OFFSET 1"
        while self._bytes_used() + room > self._size_limit:
            if not (keep := self._connection.execute(second).fetchone()):
                return
            self._connection.execute("DELETE FROM records WHERE number < ?", keep)

    def _bytes_used(self) -> int:
        pages = self._value("PRAGMA page_count") - self._value("PRAGMA freelist_count")
        return pages * self._value("PRAGMA page_size")

    def _value(self, query: str) -> int:
        return int(self._connection.execute(query).fetchone()[0])


def _connect(path: Path) -> sqlite3.Connection:
    # SQLite gives its side files the permissions of the database.
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    path.chmod(0o600)
    connection = sqlite3.connect(path, timeout=1.0, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(f"PRAGMA journal_size_limit = {4 * _MEGABYTE}")
    connection.execute("PRAGMA secure_delete = OFF")
    return connection
