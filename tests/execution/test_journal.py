import json
import random
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from queue import Queue

import pytest

from strips_planner_ros.cli.main import main
from strips_planner_ros.execution.commands import Dispatch, RequestPlan
from strips_planner_ros.execution.events import (
    Ending,
    GoalRequested,
    Now,
    PlanningEnded,
    StepEnded,
    Tick,
    Updated,
)
from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.execution.journal import Journal
from strips_planner_ros.execution.journal_format import (
    Checkpoint,
    Entry,
    Header,
    JournalError,
    read_journal,
)
from strips_planner_ros.execution.journal_recovery import claim, recover
from strips_planner_ros.execution.journal_replay import replay
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.outcome import Status
from strips_planner_ros.model.plan import Step
from strips_planner_ros.pddl.reader import parse_domain, parse_problem

HEADER = Header(
    "/strips_planner",
    "(define (domain lamps) (:predicates (lit ?x)) (:functions (count))"
    " (:action light :parameters (?x) :precondition (and) :effect (lit ?x)))",
    "(define (problem two) (:domain lamps) (:objects a b) (:init) (:goal (lit a)))",
)


def problem_of(header):
    domain = parse_domain(Source("domain", header.domain))
    return parse_problem(Source("problem", header.problem), domain)


PROBLEM = problem_of(HEADER)


class Recording:
    """An executive whose every step is journalled."""

    def __init__(self, path, size_limit=64, header=HEADER):
        self.executive = Executive(problem_of(header), Settings())
        self.journal = Journal(path, header, self.checkpoint(), size_limit)
        self.time = 0.0

    def checkpoint(self):
        return Checkpoint(Settings(), self.executive.snapshot())

    def step(self, event):
        self.time += 0.01
        now = Now(self.time, self.time)
        commands = self.executive.step(event, now)
        self.journal.append(Entry(now, event, tuple(commands)))
        return {type(command): command for command in commands}

    def sync(self):
        receipts = Queue()
        now = Now(self.time, self.time)
        self.journal.append(
            Entry(now, Tick(), tuple(self.executive.step(Tick(), now))), receipts.put
        )
        return receipts.get(timeout=60)

    def run_mission(self):
        request = self.step(GoalRequested("g", "(lit a)"))[RequestPlan]
        plan = PlanningEnded(request.request_id, Status.SOLVED, (Step("light", ("a",)),))
        dispatch = self.step(plan)[Dispatch]
        self.journal.append(self.checkpoint())
        self.step(StepEnded(dispatch.execution_id, Ending.SUCCEEDED))
        self.step(Updated(facts=("(lit b)",)))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% name.sqlite3"


@pytest.fixture
def recorded(path):
    with closing((recording := Recording(path)).journal):
        recording.run_mission()
    return path


def believes(state, formula):
    return Executive(PROBLEM, Settings(), state).query(formula).truth


def test_replay_reaches_the_same_decisions(recorded, capsys):
    assert main(["replay", str(recorded), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [report[key] for key in ("status", "events", "dispatches", "goals")] == ["same", 4, 1, 1]
    assert main(["replay", str(recorded), "--trace"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[0])["event"]["goal"] == "(lit a)"


def test_replay_notices_another_decision(path, capsys):
    with closing(Recording(path).journal) as journal:
        journal.append(Entry(Now(1, 1), GoalRequested("g", "(lit a)"), ()))
    assert main(["replay", str(path)]) == 1
    assert "RequestPlan" in capsys.readouterr().out


def test_replay_of_what_is_no_journal_is_a_clear_error(path, capsys):
    assert main(["replay", str(path)]) == 2
    assert not path.exists()
    for content in ("", "(define (domain lamps))" * 100):
        path.write_text(content)
        assert main(["replay", str(path)]) == 2
    assert capsys.readouterr().err.count(path.name) == 3


def test_a_synced_record_can_be_read_at_once_and_by_its_owner_alone(path):
    with closing((recording := Recording(path)).journal):
        recording.step(Updated(facts=("(lit b)",)))
        assert recording.sync() == ""
        assert believes(recover(path, HEADER, PROBLEM).state, "(lit b)")
        modes = [stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()]
        assert modes == [0o600] * 3
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("padding", [0, 2100, 30_000])
def test_the_journal_stays_within_its_size_and_still_replays(path, padding):
    with closing((recording := Recording(path, size_limit=1)).journal) as journal:
        events = 3_000_000 // (200 + padding)
        for count in range(events):
            recording.step(Updated(facts=(f"(= (count) {count})" + " " * padding,)))
            if padding or count % 50 == 0:
                recording.sync()
            if journal.checkpoints_owed >= 2:
                journal.append(recording.checkpoint())
    assert path.stat().st_size <= 1 << 20
    with read_journal(path) as reader:
        agreements = [step.agrees for step in replay(reader)]
    assert agreements and all(agreements)
    assert believes(recover(path, HEADER, PROBLEM).state, f"(= (count) {events - 1})")


def test_a_new_comment_keeps_the_world_and_another_problem_does_not(recorded):
    commented = HEADER._replace(domain=f"; lamps\r\n{HEADER.domain.upper()}")
    assert believes(recover(recorded, commented, problem_of(commented)).state, "(lit b)")

    before = recorded.read_bytes()
    other = HEADER._replace(problem=HEADER.problem.replace("a b", "a c"))
    recovery = recover(recorded, other, problem_of(other))
    assert (recovery.state, recovery.damaged, recorded.exists()) == (None, False, False)
    assert [file.read_bytes() for file in recorded.parent.iterdir()] == [before]


def test_only_ten_earlier_journals_are_kept(path):
    for _ in range(12):
        Recording(path).journal.close()
        assert recover(path, HEADER, PROBLEM, restore=False).state is None
    assert len(list(path.parent.iterdir())) == 10


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE header SET node = '/other'", "belongs to the node '/other'"),
        ("PRAGMA user_version = 2", "format 2"),
        ("PRAGMA application_id = 7", "not a journal"),
    ],
)
def test_a_file_that_is_not_this_nodes_is_left_alone(recorded, change, cause):
    with closing(sqlite3.connect(recorded, isolation_level=None)) as connection:
        connection.execute(change)
    before = recorded.read_bytes()
    with pytest.raises(JournalError, match=cause):
        recover(recorded, HEADER, PROBLEM)
    assert recorded.read_bytes() == before


def test_two_nodes_cannot_share_a_journal(path):
    with claim(path), pytest.raises(JournalError, match="in use"):
        claim(path)
    claim(path).close()


def test_damage_never_gives_a_wrong_world_and_the_file_is_kept(recorded):
    sound, chance = recorded.read_bytes(), random.Random(1)
    state = recover(recorded, HEADER, PROBLEM).state
    in_use = [offset for offset, byte in enumerate(sound) if byte]
    variants = [sound[: len(sound) // 2], sound.replace(b"(lit b)", b"(lit a)")]
    for offset in chance.sample(in_use, 200):
        variants.append(sound[:offset] + bytes([sound[offset] ^ 0x11]) + sound[offset + 1 :])
    noticed = 0
    for damaged in variants:
        recorded.write_bytes(damaged)
        try:
            recovery = recover(recorded, HEADER, PROBLEM)
        except JournalError:
            assert recorded.read_bytes() == damaged
            continue
        if recovery.state is None:
            noticed += recovery.damaged
            kept = recorded.with_name(recovery.news.rpartition("/")[2])
            assert kept.read_bytes() == damaged
        else:
            assert recovery.state == state
    assert noticed > 2


def test_a_change_that_a_power_cut_left_half_done_is_rolled_back(recorded):
    state, left = recover(recorded, HEADER, PROBLEM).state, recorded.with_name("left")
    with closing(sqlite3.connect(recorded, isolation_level=None)) as connection:
        connection.executescript(
            "PRAGMA cache_size = 1; BEGIN; CREATE TABLE spilt AS SELECT zeroblob(3000000)"
        )
        for suffix in ("", "-journal"):
            shutil.copy(f"{recorded}{suffix}", f"{left}{suffix}")
    assert recover(left, HEADER, PROBLEM).state == state


def test_an_open_reader_does_not_make_the_log_grow(path):
    with (
        closing((recording := Recording(path, size_limit=1)).journal),
        read_journal(path) as reader,
    ):
        assert reader.latest_checkpoint() == 1
        for _ in range(40):
            recording.step(Updated(facts=("(lit a)" + " " * 500_000,)))
            recording.journal.append(recording.checkpoint())
            recording.sync()
        assert Path(f"{path}-wal").stat().st_size < 8 << 20


def test_a_checkpoint_does_not_mend_what_was_dropped_after_it(path, monkeypatch):
    monkeypatch.setattr("strips_planner_ros.execution.journal._MOST_WAITING", 0)
    with closing((recording := Recording(path)).journal):
        recording.step(Tick())
        recording.journal.append(recording.checkpoint())
        recording.step(Updated(facts=("(lit a)",)))
        assert "too slow" in recording.sync()
        recording.journal.append(recording.checkpoint())
        assert recording.sync() == ""
    assert believes(recover(path, HEADER, PROBLEM).state, "(lit a)")


def test_a_record_that_cannot_be_written_is_a_fault_and_the_writer_lives(path):
    with closing((recording := Recording(path)).journal):
        recording.journal.append(Entry(Now(0.0, 0.0), Updated(facts=(object(),)), ()))
        assert "cannot be written" in recording.sync()
        recording.journal.append(recording.checkpoint())
        assert recording.sync() == ""
