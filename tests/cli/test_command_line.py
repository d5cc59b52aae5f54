import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from strips_planner_ros import api
from strips_planner_ros.cli.main import COMMANDS, main
from strips_planner_ros.cli.sessions import FileSession

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-m", "strips_planner_ros.cli"]


def case(name):
    return [str(ROOT / "tests" / "cases" / name / f"{kind}.pddl") for kind in ("domain", "problem")]


LANES = case("comments-everywhere")


@pytest.fixture
def plan(tmp_path):
    def write(text):
        (tmp_path / "plan").write_text(text, encoding="utf-8")
        return str(tmp_path / "plan")

    return write


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"strips-planner {command}" in capsys.readouterr().out.partition("example:")[2]


def test_validate(plan, capsys):
    assert main(["validate", *LANES, plan("(drive dock hall)\n(drive hall lab)")]) == 0
    assert capsys.readouterr().out == "valid\n; cost = 2\n"
    assert main(["validate", *LANES, plan("(drive dock lab)"), "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert (result["valid"], result["step"]) == (False, 1)
    assert "(lane dock lab) does not hold" in result["reason"]


def test_a_trace_walks_through_the_states(plan, capsys):
    assert main(["validate", *LANES, plan("(drive dock hall)"), "--trace"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "step 1, (drive dock hall)",
        "  needs   (robot-at dock) (lane dock hall)",
        "  deletes (robot-at dock)",
        "  adds    (robot-at hall)",
        "  leaves  (lane dock hall) (lane hall lab)",
        "invalid: the goal (robot-at lab) does not hold",
    ]


def test_check_reports_errors_as_text_and_as_json(capsys):
    assert main(["check", LANES[0]]) == 0
    capsys.readouterr()
    assert main(["check", *case("error-undeclared-object"), "--json"]) == 2
    out, err = capsys.readouterr()
    assert "problem.pddl:5:20: error: unknown object 'lobby'" in err
    assert [(d["line"], d["column"]) for d in json.loads(out)["diagnostics"]] == [(5, 20)]


def test_a_missing_file_is_bad_input_and_its_name_stays_text(capsys):
    assert main(["check", "no\x1b[2Jfile"]) == 2
    assert capsys.readouterr().err.startswith("no\\x1b[2Jfile:1:1: error: cannot read the file")


@pytest.mark.parametrize("option", ["--time-limit=nan", "--memory-limit=-1", "--threads=0"])
def test_a_senseless_limit_is_a_usage_error(option):
    with pytest.raises(SystemExit, match="2"):
        main(["solve", *LANES, option])


@pytest.mark.parametrize(
    ("module", "words", "command"),
    [
        ("rclpy", ["demo"], "pip install '.[ros]'"),
        ("PIL", ["demo", "--record", "mission.gif"], "pip install 'pillow"),
        ("z3", ["demo", "--planner", "smt"], "pip install 'strips_planner_ros[solvers]'"),
    ],
)
def test_what_is_missing_is_named_before_anything_starts(
    module, words, command, monkeypatch, capsys, tmp_path
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    assert main(words) in (2, 13)
    assert command in capsys.readouterr().err


def test_a_limit_on_grounding_is_reported_as_json(capsys):
    assert main(["ground", *LANES, "--time-limit=1e-9", "--json"]) == 11
    assert json.loads(capsys.readouterr().out)["status"] == "out of time"


def test_the_shell_keeps_every_digit_and_the_constraints_of_its_problem():
    domain = """(define (domain d) (:predicates (a) (b)) (:functions (f))
      (:action both :effect (and (a) (b))))"""
    problem = """(define (problem p) (:domain d) (:init (= (f) 1234567.5)) (:goal (and))
      (:constraints (always (not (b)))))"""
    session = FileSession(api.parse(domain, problem))
    assert session.facts() == ["(= (f) 1234567.5)"]
    assert session.plan("(a)").startswith("unsolvable")


def test_reading_and_validating_import_no_kernels(plan):
    for words in (["solve", "--help"], ["check", LANES[0]], ["validate", *LANES, plan("")]):
        command = [sys.executable, "-X", "importtime", *PROGRAM[1:], *words]
        imported = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr
        assert "argparse" in imported
        assert "numpy" not in imported and "numba" not in imported


def test_a_closed_pipe_ends_quietly(plan):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*PROGRAM, "validate", *LANES, plan("")]
    ended = subprocess.run(command, cwd=ROOT, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")
