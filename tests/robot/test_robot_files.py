"""A robot's file and a PlanSys2 command file, as far as they need no ROS."""

import shutil
from pathlib import Path

import pytest

from strips_planner_ros import api
from strips_planner_ros.cli.main import main
from strips_planner_ros.robot.description import Description
from strips_planner_ros.robot.rules import Sighting
from strips_planner_ros.robot.values import filled

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial"
TEXT = (TUTORIAL / "robot.yaml").read_text()


@pytest.fixture
def read(tmp_path):
    def description(text):
        shutil.copy(TUTORIAL / "domain.pddl", tmp_path)
        (tmp_path / "robot.yaml").write_bytes(text.encode())
        robot = Description(tmp_path / "robot.yaml")
        robot.raise_faults()
        return robot

    return description


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("frame: map", "frames: map", "unknown key 'frames'"),
        ("frame: map", "version: 1", "given twice"),
        ("  water:", "  spray:", "no action 'spray'"),
        ("    rate: 10", "    rates: 10", "unknown key 'rates'"),
        ('"${poses[to]}", ', '"${poses[there]}", ', "no parameter 'there'"),
        ('"${poses[to]}", ', '"${places[to]}", ', "unknown table 'places'"),
        ("rover: robot", "rover: droid", "droid"),
        ("(charger dock)", "(charger shed)", "shed"),
        ("{object: rover", "{object: drone", "unknown object 'drone'"),
        ("inside: at", "inside: low", "not a predicate of two things"),
        ("threshold: (low rover)", "threshold: (flat rover)", "flat"),
        ("    service: water", "    preset: fly", "unknown preset 'fly'"),
        ("    service: water", "    name: my base\n    preset: move_group", "does not match"),
        ("  ferns: {x: 3,", "  Dock: {x: 3,", "'Dock' is given twice"),
        ("ferns: place", "Dock: place", "'Dock' is given twice"),
        ("frame: map", "tables: {poses: {dock: 1}}", "'poses' is taken"),
        ("x: [-5, 1.5]", "x: [1.5, -5]", "from low to high"),
        ("- threshold: (low", "- above: 0.8\n    threshold: (low", "no value is above 0.8"),
    ],
)
def test_a_mistake_is_reported_at_its_line(read, old, new, words):
    with pytest.raises(api.ModelError) as raised:
        read(TEXT.replace(old, new, 1))
    lines = [d.position.line for d in raised.value.diagnostics if words in d.message]
    assert TEXT.count("\n", 0, TEXT.index(old)) + 1 in lines


def test_a_missing_pose_and_a_missing_halt_are_mistakes(read):
    with pytest.raises(api.ModelError, match="'poses' has no entry for ferns"):
        read(TEXT.replace("  ferns: {x: 3, y: 0}\n", ""))
    with pytest.raises(api.ModelError, match="halt"):
        read(TEXT.replace("    halt:", "    #"))


def test_a_negated_fact_takes_one_out_of_the_problem(read, tmp_path):
    (tmp_path / "problem.pddl").write_text(
        f"(define (problem p) (:domain {read(TEXT).problem.domain.name})"
        " (:objects roses - place) (:init (charger roses)) (:goal (and)))"
    )
    text = TEXT.replace("(charger dock)", "(charger dock), (not (charger roses))")
    facts = read(text + "problem: problem.pddl").problem.facts
    assert list(map(str, facts)) == ["(charger dock)"]


def test_names_stay_names_however_the_file_was_saved(read):
    text = TEXT.replace("dock", "no").replace("ferns", "On").replace("roses", "010")
    robot = read("\ufeff" + text.replace("\n", "\r\n"))
    assert (
        [*robot.problem.objects_of(("place",))] == [*robot.tables["poses"]] == ["no", "on", "010"]
    )


def test_a_template_substitutes_once_and_evaluates_nothing():
    values = {"a": "${b}", "b": "secret"}
    assert filled(["x ${a}", "${__import__('os')}"], values, {}) == [
        "x ${b}",
        "${__import__('os')}",
    ]


def test_a_threshold_has_hysteresis_and_an_undefined_reading_is_unknown(read):
    gauge, facts = read(TEXT).rules[1], []
    for value in (0.5, 0.1, 0.5, 0.9, float("nan")):
        gauge.read(value)
        facts.append(gauge.verdict(is_fresh=True)[1])
    assert facts == ["(not (low rover))", *["(low rover)"] * 2, "(not (low rover))", None]


def test_a_thing_is_inside_one_region_or_unknown_when_unseen(read):
    robot = read(TEXT)

    def facts(is_fresh):
        rover = {"rover": Sighting((3.0, 0.0, 0.0), frozenset(["robot"]), is_fresh)}
        return [fact for _, fact in robot.rules[0].verdicts(rover, robot.regions, robot.problem)]

    assert facts(True) == ["(not (at rover dock))", "(at rover ferns)", "(not (at rover roses))"]
    assert facts(False) == [None] * 3


def test_plansys2_commands_import_to_their_last_state_and_goal(tmp_path, capsys):
    (tmp_path / "more").write_text("set instance Shed place\r\nsource commands\r\n")
    (tmp_path / "commands").write_text(
        """set predicate (at rover dock)
        set instance rover robot
        set instance dock place
        set instance pond place
        source more
        set predicate (at rover dock)
        set predicate (charger pond)
        set goal (and(watered pond))
        run
        remove instance pond
        set goal (and(watered shed))"""
    )
    assert main(["import", str(TUTORIAL / "domain.pddl"), str(tmp_path / "commands")]) == 0
    printed, warnings = capsys.readouterr()
    assert ("commands:1:1: warning" in warnings, "more:2:1: warning" in warnings) == (True, True)
    problem = api.parse((TUTORIAL / "domain.pddl").read_text(), printed)
    assert list(map(str, problem.facts)) == ["(at rover dock)"]
    assert len(api.solve(problem).plan.steps) == 2


def test_the_unified_planning_engine_gives_a_plan_that_the_library_accepts():
    up = pytest.importorskip("unified_planning.shortcuts")
    from unified_planning.io import PDDLReader

    from strips_planner_ros.examples import example_files

    module = "strips_planner_ros.unified_planning_engine"
    up.get_environment().factory.add_engine("strips-planner", module, "StripsPlannerEngine")
    problem = PDDLReader().parse_problem(*map(str, example_files()["sussman"]))
    with up.OneshotPlanner(name="strips-planner", params={"optimal": True}) as planner:
        plan = planner.solve(problem).plan
    with up.PlanValidator(problem_kind=problem.kind) as validator:
        assert (len(plan.actions), validator.validate(problem, plan).status.name) == (3, "VALID")
