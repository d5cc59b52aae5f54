"""Stamps, snapshots, debouncing, expiry and the three truth values."""

import math

import pytest
from executive_rig import Rig, corridor, load, workshop
from hypothesis import given, settings
from hypothesis import strategies as st

from strips_planner_ros.execution import intake
from strips_planner_ros.execution.commands import Refused, Result
from strips_planner_ros.execution.events import Ending, Observed
from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.model.errors import ModelError

HOUSE = """
(define (domain house)
  (:requirements :adl :derived-predicates)
  (:types room)
  (:predicates (person-in ?r - room) (crowded) (clean ?r - room) (annoyed) (rung) (swept ?r - room))
  (:derived (crowded) (exists (?r - room) (person-in ?r)))
  (:action mop :parameters (?r - room) :precondition (not (person-in ?r)) :effect (clean ?r))
  (:action mop-all :precondition (not (crowded)) :effect (forall (?r - room) (clean ?r)))
  (:action sweep :parameters (?r - room) :effect (and (swept ?r) (when (person-in ?r) (annoyed))))
  (:action ring :precondition (forall (?r - room) (not (person-in ?r))) :effect (rung)))
"""


def house(**settings):
    return Rig(load(HOUSE, "hall den - room", ""), sensed=("Person-In",), **settings)


def test_one_plain_report_is_believed_at_once_and_never_forgotten():
    rig = Rig(corridor())
    rig.see("(not (open d1))", source="")
    assert rig.truth("(open d1)") is False
    rig.wait(100_000)
    assert rig.truth("(and (not (open d1)) (open d2) (not (at a r0)))") is True


@pytest.mark.parametrize("rate", [1.0, 0.0])
def test_a_report_that_is_held_is_believed_in_the_end_even_if_ros_time_stands_still(rate):
    rig = Rig(corridor())
    rig.see("(open d1)")
    rig.see("(not (open d1))")
    assert rig.truth("(open d1)") is True
    rig.wait(1.0, rate)
    assert rig.truth("(open d1)") is False


def test_a_glitch_in_a_stream_is_never_believed_even_if_messages_are_then_lost():
    rig = Rig(corridor())
    rig.stream(2, "(open d1)")
    rig.wait(0.3)
    revision = rig.executive.world.revision
    rig.see("(not (open d1))")
    rig.wait(0.5)
    rig.stream(1, "(open d1)")
    assert rig.executive.world.revision == revision


def test_a_source_that_reports_only_changes_is_never_taken_for_silent():
    rig = Rig(corridor())
    for n in range(20):
        rig.see("(open d2)", "(open d1)" if n % 2 else "(not (open d1))")
        rig.wait(0.5)
    rig.wait(1000)
    assert rig.truth("(and (open d1) (open d2))") is True


def test_a_slow_stream_is_not_taken_for_silent_between_its_messages():
    rig = Rig(corridor())
    for _ in range(12):
        rig.see("(open d1)")
        rig.wait(10)
        assert rig.truth("(open d1)") is True
    rig.wait(40)
    assert rig.truth("(open d1)") is None


def test_a_lifetime_runs_from_the_stamp_and_is_renewed_by_each_report():
    rig = Rig(corridor(), lifetimes=("open=2",))
    rig.see("(open d1)", "(at a r0)")
    rig.see("(open d2)", stamp=rig.now.ros - 1.5)
    rig.wait(1.5)
    rig.see("(open d1)")
    assert (rig.truth("(open d1)"), rig.truth("(open d2)")) == (True, None)
    rig.wait(1.5)
    assert rig.truth("(open d1)") is True
    rig.wait(1.0)
    assert (rig.truth("(open d1)"), rig.truth("(at a r0)")) == (None, True)


def test_a_report_of_low_confidence_is_ignored():
    rig = Rig(corridor())
    rig.see("(not (open d1))", confidence=0.3)
    assert rig.truth("(open d1)") is True


def test_a_new_place_retracts_the_old_and_a_late_one_does_not():
    rig = Rig(corridor(init="(at a r0) (at b r0)"), functional=("at",))
    rig.see("(at a r2)", stamp=99.0)
    rig.wait(1)
    rig.see("(at a r1)", stamp=98.0)
    assert rig.executive.query("(at ?box ?room)").bindings == (("a", "r2"), ("b", "r0"))


def test_a_place_that_flickers_between_rooms_stays_put():
    rig = Rig(corridor(), functional=("at",))
    for room in ["r0", "r1", "r2"] * 20 + ["r0"]:
        rig.see(f"(at a {room})")
        rig.wait(1 / 30)
        assert rig.executive.query("(at a ?room)").bindings == (("r0",),)


def test_a_snapshot_denies_what_it_does_not_list_within_its_pattern():
    rig = Rig(corridor(init="(at a r0) (at b r1)"))
    rig.see(covers=("(at ?box r0)",))
    assert rig.executive.query("(at ?box ?room)").bindings == (("b", "r1"),)
    rig.see("(at a r2)", covers=("AT",), stamp=rig.now.ros)
    rig.wait(1)
    rig.see("(at b r3)", stamp=rig.now.ros - 5)
    assert rig.executive.query("(at ?box ?room)").bindings == (("a", "r2"),)


def test_an_object_that_appears_is_unknown_until_a_snapshot_covers_it():
    rig = Rig(corridor())
    rig.see("(at a r0)", covers=("at",))
    rig.see(objects=("c - box",))
    assert rig.truth("(at c r0)") is None
    assert rig.truth("(at ?box r1)") is None
    rig.see("(at a r0)", covers=("at",))
    assert rig.truth("(at c r0)") is False


def test_an_object_that_goes_takes_its_facts_and_numbers_with_it():
    rig = Rig(corridor(init="(at a r0)"))
    rig.see(removed_objects=("A",))
    rig.see(removed_objects=("a",))
    rig.tell(objects=("a - box",))
    assert rig.truth("(at a r0)") is False and not rig.of(Refused)


@pytest.mark.parametrize(
    "fields",
    [
        {"unknown_facts": ("(gas ann)",)},
        {"objects": ("ann - part",)},
        {"objects": ("x - gadget",)},
        {"unknown_facts": ("(not (lit))",)},
        {"covers": ("gas",)},
        {"covers": ("(and (lit) (dark))",)},
        {"confidence": math.nan},
        {"stamp": math.inf},
        {"lifetime": -1.0},
    ],
)
def test_a_bad_observation_changes_nothing(fields):
    rig = Rig(workshop(), twin=False)
    (refusal,) = rig.see("(dark)", **fields)
    assert isinstance(refusal, Refused)
    assert rig.executive.world.revision == 0 and not rig.executive.world.sensed


@pytest.mark.parametrize(
    "formula",
    ["(person-in den)", "(crowded)", "(forall (?r - room) (not (person-in ?r)))"],
)
def test_an_unknown_fact_satisfies_neither_a_formula_nor_its_negation(formula):
    rig = house()
    rig.see("(not (person-in hall))")
    assert rig.truth(formula) is None and rig.truth(f"(not {formula})") is None
    rig.see(covers=("person-in",))
    assert rig.truth(formula) is not None


@pytest.mark.parametrize("goal", ["(clean den)", "(rung)", "(swept den)"])
def test_no_plan_rests_on_an_unknown_fact_and_a_report_sets_it_going(goal):
    rig = house()
    rig.see("(not (person-in hall))")
    rig.achieve(goal).wait(5)
    assert not rig.dispatched and not rig.result
    rig.see("(not (person-in den))")
    assert rig.finish() is Result.ACHIEVED


def test_a_goal_that_needs_what_stays_unknown_fails_as_that_and_not_as_unsolvable():
    rig = house().achieve("(clean den)")
    rig.wait(16)
    assert rig.result is Result.UNKNOWN_FACTS and "person-in" in rig.ended.reason


def test_a_plan_goes_round_a_fact_that_stays_unknown():
    rig = Rig(corridor(2, bypass=2)).achieve("(in rob r2)")
    rig.see(unknown_facts=("(open d2)",))
    rig.end()
    assert not rig.moving
    rig.wait(16)
    assert rig.moving == ["(move rob in r1 side)"]


def test_effects_on_a_predicate_listed_as_unsensed_apply_though_a_source_writes_it():
    rig = Rig(corridor(), unsensed=("in",))
    rig.see("(in rob r0)")
    assert rig.achieve("(in rob r3)").finish() is Result.ACHIEVED


def test_a_source_that_reports_only_true_facts_confirms_steps_and_leaves_no_stale_belief():
    rig = Rig(corridor())
    rig.see("(in rob r0)")
    rig.achieve("(in rob r2)")
    for room in ("r1", "r2"):
        rig.see(f"(in rob {room})")
        rig.end()
    assert rig.result is Result.ACHIEVED
    assert rig.executive.query("(in rob ?room)").bindings == (("r2",),)


@pytest.mark.parametrize(
    "fields", [{"sensed": ("opne",)}, {"functional": ("alarm",)}, {"lifetimes": ("open",)}]
)
def test_a_setting_that_does_not_fit_the_domain_is_refused(fields):
    with pytest.raises(ModelError, match=next(iter(fields))):
        Executive(corridor(), Settings(**fields))


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.lists(st.booleans(), min_size=1, max_size=6), st.data())
def test_however_reports_arrive_the_newest_is_believed_in_the_end(truths, data):
    rig = Rig(corridor(1), twin=False)
    reports = list(enumerate(truths, 90))
    again = data.draw(st.lists(st.sampled_from(reports), max_size=4))
    for stamp, truth in data.draw(st.permutations(reports + again)):
        rig.see("(open d1)" if truth else "(not (open d1))", stamp=float(stamp))
        rig.wait(data.draw(st.sampled_from([0.0, 0.05, 0.3])))
    rig.wait(1)
    assert rig.truth("(open d1)") is truths[-1]


def test_a_source_that_restates_everything_at_each_change_lets_a_failed_step_be_retried():
    rig = Rig(corridor())
    for _ in range(2):
        rig.see("(in rob r0)", covers=("in",))
        rig.wait(1)
    rig.achieve("(in rob r1)").end(Ending.FAILED)
    assert rig.truth("(in rob r0)") is None
    rig.wait(3)
    assert len(rig.dispatched) == 2


def test_a_step_waits_longer_for_the_word_of_a_slow_stream():
    rig = Rig(corridor())
    rig.stream(40, "(in rob r0)", rate=0.2, covers=("in",))
    rig.see("(in rob r0)", covers=("in",))
    rig.achieve("(in rob r1)").end()
    rig.wait(5)
    rig.see("(in rob r1)", covers=("in",))
    assert rig.result is Result.ACHIEVED and len(rig.dispatched) == 1


def test_a_repeated_report_is_read_again_once_the_objects_have_changed():
    rig = Rig(workshop(), twin=False)
    assert isinstance(rig.see("(idle zed)")[0], Refused)
    rig.see(objects=("zed - robot",))
    assert not rig.see("(idle zed)")
    rig.see(removed_objects=("zed",))
    assert isinstance(rig.see("(idle zed)")[0], Refused)


def test_a_stream_that_has_become_unsure_of_everything_counts_as_silent():
    rig = Rig(corridor(), twin=False)
    rig.stream(2, "(open d1)")
    rig.stream(5, "(not (open d1))", confidence=0.2)
    assert rig.truth("(open d1)") is None


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ("facts", "(open d1)", "(opn d1)"),
        ("unknown_facts", "(open d1)", "(not (open d1))"),
        ("objects", "c - box", "c - room"),
    ],
)
def test_the_bad_entry_among_many_is_named(field, good, bad):
    rig = Rig(corridor(), twin=False)
    (refusal,) = rig.send(Observed(**{field: (*[good] * 1234, bad, good)}))
    assert "[1234]:1:" in refusal.reason and rig.executive.world.revision == 0


def test_a_type_does_not_reach_back_to_the_entry_before():
    rig = Rig(corridor(), twin=False)
    rig.tell(objects=("plain", "c - box"))
    assert rig.executive.world.objects["plain"] == ("object",)


@pytest.mark.parametrize(
    ("limit", "most", "fields"),
    [
        ("MAX_OBJECTS", 11, {"objects": ("c - box",)}),
        ("MOST_BELIEFS", 11, {"facts": ("(alarm)",)}),
        ("MOST_PATTERNS", 1, {"covers": ("(at ?x r1)", "(at ?x r2)")}),
    ],
)
def test_a_full_world_refuses_to_grow_but_can_change(monkeypatch, limit, most, fields):
    monkeypatch.setattr(intake, limit, most)
    rig = Rig(corridor(), twin=False)
    (refusal,) = rig.send(Observed(**fields))
    assert "the limit of" in refusal.reason
    assert not rig.see("(not (open d1))") and rig.truth("(open d1)") is False
