"""The 23 things that go wrong on robots, each under the default settings."""

import pytest
from executive_rig import Rig, corridor, workshop

from strips_planner_ros.execution.commands import (
    CancelPlanning,
    CancelStep,
    Dispatch,
    PlanAdopted,
    Refused,
    RequestPlan,
    Result,
    StepStatus,
    Topic,
)
from strips_planner_ros.execution.events import (
    ClockSet,
    Ending,
    GoalCancelled,
    GoalRequested,
    Method,
    Now,
    PlanningEnded,
    Resumed,
    SkillLost,
    StepAccepted,
    StepEnded,
    StepProgressed,
    Stopped,
    Tick,
)
from strips_planner_ros.execution.views import Level, Phase
from strips_planner_ros.model.outcome import Status

FIRST_MOVE, SECOND_MOVE = "(move rob d1 r0 r1)", "(move rob d2 r1 r2)"
PICK = "(pick rob a r0)"


def test_01_a_goal_that_already_holds_succeeds_at_once_with_an_empty_plan():
    rig = Rig(corridor()).achieve("(in rob r0)")
    assert rig.result is Result.ACHIEVED
    assert [plan.steps for plan in rig.of(PlanAdopted)] == [()]
    assert not rig.of(RequestPlan) and not rig.dispatched


def test_02_a_door_needed_at_step_7_closes_during_step_2():
    rig = Rig(corridor(8, bypass=7)).achieve("(in rob r8)")
    assert rig.steps[6] == "(move rob d7 r6 r7)"
    rig.end()
    rig.see("(not (open d7))")
    (divergence,) = rig.notices(Topic.DIVERGENCE)
    assert divergence.step == "(move rob d7 r6 r7)"
    assert (divergence.expected, divergence.seen) == ("(open d7)", "(not (open d7))")
    assert divergence.source == "camera"
    assert rig.of(PlanAdopted)[-1].method is Method.REPAIR
    assert rig.steps[0] == SECOND_MOVE and "(move rob out side r7)" in rig.steps
    assert rig.moving == [SECOND_MOVE] and not rig.cancelled
    assert rig.finish() is Result.ACHIEVED
    assert len(rig.dispatched) == 9


def test_03_steps_that_someone_else_does_are_skipped_without_search():
    rig = Rig(corridor(4, init="(at a r2)"))
    fetch = "(pick rob a r2) (move rob d3 r2 r3) (drop rob a r3) (move rob d3 r3 r2)"
    plan = f"{FIRST_MOVE} {SECOND_MOVE} {fetch} (pick rob b r2)"
    rig.tell("(at b r2)")
    rig.achieve("(and (at a r3) (holding rob b))", plan)
    rig.see("(not (at a r2))", "(at a r3)")
    assert rig.statuses[2:6] == [StepStatus.SKIPPED] * 4
    assert rig.finish() is None
    rig.see("(not (at b r2))")
    rig.wait(1)
    assert rig.result is Result.ACHIEVED
    assert rig.dispatched == [FIRST_MOVE, SECOND_MOVE, "(pick rob b r2)"]
    assert len(rig.of(RequestPlan)) == 1


def test_04_a_dropped_object_is_picked_up_again_without_search():
    rig = Rig(corridor(init="(at a r0)")).achieve("(at a r1)")
    rig.end()
    rig.tell("(not (holding rob a))", "(empty rob)", "(at a r0)")
    assert rig.cancelled == [FIRST_MOVE]
    rig.end(Ending.CANCELLED)
    assert rig.finish() is Result.ACHIEVED
    assert rig.dispatched == [PICK, FIRST_MOVE, PICK, FIRST_MOVE, "(drop rob a r1)"]
    assert len(rig.of(RequestPlan)) == 1


@pytest.mark.parametrize("has_another_way", [False, True])
def test_05_a_gripper_that_closes_on_air_is_not_believed(has_another_way):
    rig = Rig(corridor(init="(at a r0) (at b r0)"))
    rig.see("(not (holding rob a))", source="gripper")
    goal = "(or (holding rob a) (holding rob b))" if has_another_way else "(holding rob a)"
    rig.achieve(goal, PICK)
    for _ in range(3):
        assert rig.moving == [PICK]
        rig.end()
        assert rig.truth("(holding rob a)") is False and rig.truth("(at a r0)") is True
        rig.wait(3.0)
    if has_another_way:
        assert rig.moving == ["(pick rob b r0)"]
        rig.see("(holding rob b)", source="gripper")
        assert rig.finish() is Result.ACHIEVED
    else:
        rig.wait(2.0)
        assert rig.result is Result.STEP_FAILED
        assert PICK in rig.ended.reason and "(holding rob a) was not observed" in rig.ended.reason
    assert rig.dispatched.count(PICK) == 3


def test_06_a_fact_that_flickers_at_30_hz_causes_no_storm_of_replans():
    rig = Rig(corridor(3, bypass=3), twin=False).achieve("(in rob r3)")
    for _ in range(150):
        for fact in ("(not (open d3))", "(open d3)"):
            rig.see(fact, stamp=rig.now.ros)
            rig.wait(1 / 30)
    assert len(rig.of(RequestPlan)) <= 2
    assert rig.finish() is Result.ACHIEVED


def test_07_the_facts_of_a_silent_sensor_turn_unknown_and_steps_wait():
    rig = Rig(corridor())
    rig.stream(2, "(open d1)", "(open d2)", source="door_camera")
    rig.achieve("(in rob r2)")
    rig.wait(4)
    assert rig.truth("(open d2)") is None and rig.truth("(not (open d2))") is None
    rig.end()
    assert not rig.moving and not rig.result and len(rig.of(RequestPlan)) == 1
    (stale,) = [entry for entry in rig.executive.health() if entry.level is Level.STALE]
    assert "door_camera" in stale.message
    assert "door_camera" in rig.notices(Topic.WAITING)[0].message
    rig.see("(open d2)", source="door_camera")
    assert rig.finish() is Result.ACHIEVED


def test_08_the_newest_stamp_wins_zero_is_now_and_the_future_is_refused():
    rig = Rig(corridor())
    rig.see("(not (open d1))", stamp=99.0)
    for stamp, fact in ((98.0, "(open d1)"), (99.0, "(not (open d1))"), (98.5, "(open d1)")):
        rig.wait(1)
        rig.see(fact, stamp=stamp)
        assert rig.truth("(open d1)") is False
    rig.wait(1)
    rig.see("(open d1)")
    rig.wait(1)
    rig.see("(not (open d1))", stamp=rig.now.ros - 2)
    assert rig.truth("(open d1)") is True
    (refusal,) = rig.see("(not (open d1))", stamp=rig.now.ros + 60)
    assert "future" in refusal.reason and rig.truth("(open d1)") is True


def test_09_an_action_with_no_server_fails_within_a_deadline_and_is_named():
    rig = Rig(corridor())
    rig.accepts = False
    rig.achieve("(in rob r1)")
    rig.wait(5)
    assert rig.cancelled == [FIRST_MOVE]
    rig.end(Ending.NO_SERVER)
    assert rig.result is Result.NO_SERVER and "'move'" in rig.ended.reason
    assert rig.executive.phase is Phase.IDLE


def test_10_a_silent_skill_is_cancelled_before_it_is_retried():
    rig = Rig(corridor()).achieve("(in rob r1)")
    rig.wait(122)
    assert rig.cancelled == rig.dispatched == [FIRST_MOVE]
    rig.end(Ending.CANCELLED)
    assert rig.dispatched == [FIRST_MOVE] * 2
    assert rig.finish() is Result.ACHIEVED


@pytest.mark.parametrize("sign", ["feedback stops", "server vanishes"])
def test_10_without_a_confirmed_halt_the_goal_fails_and_the_executive_pauses(sign):
    rig = Rig(corridor()).achieve("(in rob r1)")
    (execution_id,) = rig.running
    for event in [SkillLost] if sign == "server vanishes" else [StepProgressed] * 3:
        rig.send(event(execution_id))
    rig.wait(16)
    assert rig.result is Result.HALT_UNCONFIRMED and FIRST_MOVE in rig.ended.reason
    assert rig.executive.phase is Phase.PAUSED
    rig.achieve("(in rob r1)")
    assert len(rig.dispatched) == 1
    rig.send(Resumed())
    assert len(rig.dispatched) == 2


@pytest.mark.parametrize("during", ["search", "acceptance", "motion"])
@pytest.mark.parametrize("interruption", ["cancel", "new goal", "stop"])
def test_11_cancel_a_new_goal_or_stop_halts_motion_and_nothing_starts_early(interruption, during):
    rig = Rig(corridor(init="(at a r0)"))
    rig.plans_at_once, rig.accepts = during != "search", during == "motion"
    rig.achieve("(in rob r2)")
    first_request = rig.of(RequestPlan)[0]
    rig.plans_at_once = True
    events = {"cancel": GoalCancelled("g1"), "new goal": GoalRequested("next", "(holding rob a)")}
    rig.send(events.get(interruption, Stopped()))
    if during == "search":
        assert (CancelPlanning(first_request.request_id) in rig.log) == (interruption != "stop")
        rig.send(rig.replanner.answer(first_request))
        assert FIRST_MOVE not in rig.dispatched
    else:
        rig.wait(2)
        rig.send(StepAccepted(next(iter(rig.running))))
        assert rig.cancelled == rig.dispatched == [FIRST_MOVE] and not rig.results
        rig.end(Ending.CANCELLED)
    assert rig.moving == ([PICK] if interruption == "new goal" else [])
    rig.accepts = True
    rig.send(Resumed())
    results = {"cancel": Result.CANCELLED, "new goal": Result.PREEMPTED, "stop": Result.ACHIEVED}
    assert rig.finish() is results[interruption]


def test_12_a_plan_that_went_stale_during_search_is_not_run():
    rig = Rig(corridor(1, bypass=1))
    rig.plans_at_once = False
    rig.achieve("(in rob r1)")
    rig.see("(not (open d1))")
    rig.plan()
    assert not rig.dispatched and not rig.of(PlanAdopted)
    rig.plan()
    assert rig.finish() is Result.ACHIEVED
    assert FIRST_MOVE not in rig.dispatched


def test_13_a_removed_object_leads_to_a_repair_or_a_clear_failure():
    rig = Rig(corridor(2, bypass=2)).achieve("(in rob r2)")
    rig.tell(removed_objects=("d2",))
    assert rig.finish() is Result.ACHIEVED and SECOND_MOVE not in rig.dispatched
    rig.tell("(at a r0)")
    rig.achieve("(holding rob a)")
    rig.tell(removed_objects=("a",))
    rig.end(Ending.CANCELLED)
    assert rig.result is Result.UNSOLVABLE and "'a', which was removed" in rig.ended.reason


def test_14_a_successor_waits_for_effects_to_be_observed_up_to_a_deadline():
    rig = Rig(corridor())
    rig.see("(in rob r0)")
    rig.achieve("(in rob r3)").end()
    rig.wait(2)
    assert not rig.moving and rig.statuses[0] is StepStatus.CONFIRMING
    rig.see("(not (in rob r0))", "(in rob r1)")
    assert rig.moving == [SECOND_MOVE]
    rig.end()
    rig.wait(3)
    assert "(in rob r2) was not observed" in rig.notices(Topic.FAILURE)[0].message
    assert rig.moving == [SECOND_MOVE]


def test_15_a_step_never_overlaps_one_that_deletes_what_it_needs():
    plan = "0: (inspect ann p) [5]\n4.5: (darken bob) [1]"
    rig = Rig(workshop()).achieve("(and (inspected p) (dark))", plan)
    rig.wait(8)
    assert rig.moving == ["(inspect ann p)"]
    rig.end()
    assert rig.moving == ["(darken bob)"]
    assert rig.finish() is Result.ACHIEVED


def test_16_a_failed_step_releases_its_locks_and_leaves_the_rest_unknown():
    rig = Rig(workshop()).achieve("(welded p)", "0: (weld ann p) [10]")
    assert rig.truth("(idle ann)") is False and rig.truth("(clamped p)") is True
    rig.plans_at_once = False
    rig.end(Ending.FAILED, message="the torch went out")
    assert rig.truth("(and (idle ann) (not (welded p)) (= (gas) 5))") is True
    assert rig.truth("(clamped p)") is None and rig.truth("(loose p)") is None
    assert "the torch went out" in rig.notices(Topic.FAILURE)[0].message
    rig.achieve("(welded q)", "0: (weld ann q) [10]")
    assert rig.finish() is Result.ACHIEVED


def test_16_what_a_failed_step_may_have_changed_is_sensed_again_before_a_retry():
    rig = Rig(corridor())
    rig.stream(1.5, "(in rob r0)", covers=("in",))
    rig.achieve("(in rob r2)").end(Ending.FAILED)
    assert rig.truth("(in rob r0)") is None and not rig.moving
    rig.stream(1, "(in rob r1)", covers=("in",))
    assert rig.dispatched == [FIRST_MOVE, SECOND_MOVE]


def test_17_results_of_two_robots_running_the_same_action_are_matched_by_id():
    rig = Rig(corridor(robots="ann bob")).achieve("(and (in ann r1) (in bob r1))")
    assert len({dispatch.execution_id for dispatch in rig.of(Dispatch)}) == len(rig.moving) == 2
    rig.end(step="(move bob d1 r0 r1)")
    assert rig.truth("(and (in bob r1) (in ann r0))") is True
    rig.send(StepEnded("no such id", Ending.SUCCEEDED))
    assert not rig.result
    assert rig.finish() is Result.ACHIEVED


def test_18_a_change_to_a_number_is_applied_exactly_once():
    rig = Rig(workshop()).achieve("(welded p)", "0: (weld ann p) [10]")
    (execution_id,) = rig.running
    assert rig.truth("(= (gas) 5)") is True
    rig.end()
    rig.send(StepEnded(execution_id, Ending.SUCCEEDED))
    rig.restart()
    assert rig.truth("(= (gas) 3)") is True


def test_18_a_sensed_number_is_not_charged_on_top_of_what_was_measured():
    rig = Rig(workshop())
    rig.see("(= (gas) 4)")
    rig.achieve("(and (welded p) (welded q))", "0: (weld ann p) [10]\n10.1: (weld ann q) [10]")
    for left in (3, 2):
        rig.wait(1)
        rig.see(f"(= (gas) {left})")
    rig.end()
    assert rig.truth("(= (gas) 2)") is True and rig.moving == ["(weld ann q)"]
    assert not rig.notices(Topic.DIVERGENCE)


def test_19_valid_text_is_accepted_and_invalid_text_is_refused_whole_with_its_position():
    rig = Rig(corridor())
    assert rig.tell("(ALARM)", "( At A R1 ) ; a comment") == []
    assert rig.truth("(and (alarm) (AT a r1))") is True
    for bad, place in (("(at b r1", "facts[1]:1:1"), ("(at bb r1)", "facts[1]:1:5")):
        (refusal,) = rig.tell("(at b r2)", bad, objects=("c - box",))
        assert isinstance(refusal, Refused) and refusal.reason.startswith(place)
    assert rig.truth("(at b r2)") is False and "c" not in rig.executive.world.objects
    rig.achieve("(IN Rob R1)").achieve("(in rob r9)")
    assert rig.result is Result.INVALID_GOAL and rig.ended.reason.startswith("goal:1:9")
    rig.finish()
    assert rig.results["g1"].result is Result.ACHIEVED


def test_20_running_out_of_time_is_not_reported_as_unsolvable():
    rig = Rig(corridor())
    rig.achieve("(in rob r3)", time_limit=1e-9)
    assert rig.result is Result.OUT_OF_TIME
    rig.plans_at_once = False
    rig.achieve("(alarm)")
    rig.send(PlanningEnded(rig.requests.pop().request_id, Status.UNSOLVABLE))
    assert rig.result is Result.UNSOLVABLE


def test_21_after_a_restart_it_senses_again_and_waits_to_be_resumed():
    rig = Rig(corridor())
    rig.tell("(at b r2)")
    rig.stream(2, "(open d2)")
    rig.achieve("(in rob r2)").end()
    assert [type(c) for c in rig.restart() if isinstance(c, CancelStep | Dispatch)] == [CancelStep]
    assert rig.executive.goal_id == "g1" and rig.executive.phase is Phase.PAUSED
    assert rig.truth("(and (at b r2) (in rob r1))") is True and rig.truth("(open d2)") is None
    rig.stream(1, "(open d2)")
    rig.wait(1)
    rig.send(Resumed())
    assert not rig.moving
    rig.stream(4, "(open d2)")
    assert rig.finish() is Result.ACHIEVED
    assert len({dispatch.execution_id for dispatch in rig.of(Dispatch)}) == 3


def test_a_step_that_succeeded_while_the_node_was_down_is_not_repeated():
    rig = Rig(corridor()).achieve("(in rob r2)")
    (execution_id,) = rig.running
    rig.restart()
    rig.send(StepEnded(execution_id, Ending.SUCCEEDED))
    rig.send(Resumed())
    assert rig.finish() is Result.ACHIEVED
    assert rig.dispatched == ["(move rob d1 r0 r1)", "(move rob d2 r1 r2)"]


def test_setting_the_clock_forward_times_nothing_out():
    rig = Rig(corridor()).achieve("(in rob r2)", deadline=300.0)
    rig.now = Now(rig.now.ros + 3600, rig.now.steady + 0.1)
    rig.send(ClockSet())
    rig.wait(100)
    assert not rig.cancelled and rig.finish() is Result.ACHIEVED


def test_a_goal_that_new_objects_make_too_wide_to_watch_ends_and_halts():
    apart = "(or (= ?a ?b) (not (at ?a r1)) (not (at ?b r2)) (not (at ?c r3)))"
    rig = Rig(corridor(), twin=False)
    rig.achieve(f"(and (in rob r3) (forall (?a ?b ?c - box) {apart}))")
    rig.see(objects=tuple(f"box{n} - box" for n in range(150)))
    assert rig.cancelled == rig.dispatched
    rig.end(Ending.CANCELLED)
    assert rig.result is Result.INVALID_GOAL and "combinations" in rig.ended.reason


def test_unknown_facts_are_listed_only_as_far_as_the_goal_needs_and_a_limit_allows():
    rig = Rig(corridor(), twin=False)
    rig.see("(joins d1 r0 r1)")
    rig.tell(objects=tuple(f"{kind}{n} - {kind}" for kind in ("room", "door") for n in range(70)))
    assert len(rig.executive.situation("(not (joins door1 r1 room2))").unknown) == 1
    rig.achieve("(and (in rob r1) (or (alarm) (not (joins d1 r1 r2))))")
    assert rig.result is Result.UNKNOWN_FACTS and "snapshot of 'joins'" in rig.ended.reason


def test_a_goal_may_ask_for_time_to_improve_its_plan():
    rig = Rig(corridor(), improvement_time=5.0)
    rig.plans_at_once = False
    for asked, given in ((None, 5.0), (2.0, 2.0), (0.0, None)):
        rig.achieve("(in rob r1)", improvement_time=asked)
        assert rig.requests[-1].situation.options.improvement_time == given


def test_22_simulated_time_may_start_at_zero_pause_and_jump_back():
    rig = Rig(corridor(), ros=0.0).achieve("(in rob r2)")
    rig.see("(open d2)", lifetime=5.0)
    rig.now = Now(5000.0, rig.now.steady + 0.1)
    rig.send(Tick())
    assert rig.truth("(open d2)") is True
    rig.stream(2, "(open d2)", "(open d3)")
    rig.wait(1000, rate=0.0)
    rig.now = Now(1.0, rig.now.steady)
    rig.send(Tick())
    rig.wait(2)
    assert not rig.cancelled and rig.truth("(open d2)") is True
    rig.stream(1, "(open d2)", "(not (open d3))")
    assert rig.truth("(open d3)") is False
    assert rig.finish() is Result.ACHIEVED


def test_23_a_world_that_keeps_undoing_a_step_is_noticed():
    rig = Rig(corridor(init="(at a r0)")).achieve("(at a r1)")
    while not rig.result:
        assert len(rig.dispatched) < 20
        rig.end()
        rig.tell("(not (holding rob a))", "(empty rob)", "(at a r0)")
        rig.end(Ending.CANCELLED)
    assert rig.result is Result.LOOP and "(holding rob a)" in rig.ended.reason
