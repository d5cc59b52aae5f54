import math
import resource
from itertools import combinations
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import Transition
from node_harness import (
    ABORTED,
    CANCELED,
    ERRANDS,
    HOPELESS_GOAL,
    LAMPS,
    SUCCEEDED,
    names,
)
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Empty
from strips_planner_ros.action import Achieve
from strips_planner_ros.srv import GetPlan

from strips_planner_ros.ros.limits import MOST_CHARACTERS
from strips_planner_ros.ros.worker import MOST_WAITING_REQUESTS

Code = GetPlan.Response
TEXTS = {name: Path(path).read_text() for name, path in ERRANDS.items()}


def change_state(peer, label):
    return peer.call("change_state", transition=Transition(label=label)).success


def test_plan_answers_from_the_world_and_moves_nothing(embed, skills):
    peer = embed()
    assert len(peer.call("plan").plan.steps) == 8
    assert peer.call("update_world", facts=["(NOT (Open D7))"]).success
    answer = peer.call("plan", goal="(at rob r7)", optimal=True)
    assert (answer.success, answer.optimal, answer.plan.cost) == (True, True, 8)
    assert answer.text.splitlines() == [*names(answer.plan), "; cost = 8"]
    assert peer.call("plan", goal="(at rob r7)", improvement_time=0.05).plan.cost == 8
    assert peer.call("plan", goal="(at rob r0)").success
    assert peer.call("plan", goal="(alarm)").code == Code.UNSOLVABLE
    peer.let_planner_act()
    assert not skills.offers


def test_tasks_may_be_sent_as_text_but_never_as_paths(embed):
    peer = embed(domain="", problem="")
    assert len(peer.call("plan", **TEXTS).plan.steps) == 8
    assert names(peer.call("plan", goal="(at rob r1)", **TEXTS).plan) == ["(go rob d1 r0 r1)"]
    assert peer.call("plan", **ERRANDS).code == Code.BAD_REQUEST
    assert "'domain' parameter" in peer.call("plan", goal="(at rob r1)").reason


def test_a_bad_request_is_refused_with_its_cause(embed):
    peer = embed()
    for fields, cause in [
        ({"goal": "(and (at rob r1)\n (opn d1))"}, "2:3: error: unknown predicate 'opn'"),
        ({"planner": "forwards"}, "forwards"),
        ({"time_limit": math.nan}, "time_limit"),
        ({"domain": TEXTS["domain"]}, "without a problem"),
        ({"goal": " " * MOST_CHARACTERS}, "limit"),
    ]:
        answer = peer.call("plan", **fields)
        assert (answer.success, answer.code) == (False, Code.BAD_REQUEST)
        assert cause in answer.reason
    for goal in ("", "(at rob nowhere)"):
        status, result = peer.result(peer.achieve(goal))
        assert (status, result.code) == (ABORTED, Achieve.Result.INVALID_GOAL)
    peer.observe("(alarm)", "(open d99)")
    assert "d99" in peer.event("refused").message
    assert peer.believes("(alarm)") is False


def test_an_update_is_made_whole_or_not_at_all(embed):
    peer = embed()
    change = {"objects": ["mug - item"], "facts": ["(lies mug r3)", "(= (charge rob) 0.5)"]}
    refused = peer.call("update_world", objects=change["objects"], facts=["(alarm)", "(lies mug)"])
    assert not refused.success
    assert not peer.believes("(alarm)")
    assert not peer.call("query", formula="(lies mug r3)").success

    assert peer.call("update_world", unknown=["(open d1)"], **change).success
    world = peer.wait(lambda: [w for w in peer.worlds if "mug - item" in w.objects])[0]
    assert (world.values, world.unknown) == (["(= (charge rob) 0.5)"], ["(open d1)"])
    answer = peer.call("query", formula="(lies ?what ?where)")
    assert (answer.variables, answer.answers) == (["?what", "?where"], ["cup r0", "mug r3"])
    answer = peer.call("query", formula="(lies ?what ?where)", limit=1)
    assert (len(answer.answers), answer.truncated) == (1, True)


def test_an_observation_with_no_confidence_is_ignored(embed):
    peer = embed()
    peer.observe("(alarm)", confidence=0.0)
    peer.observe("(not (open d1))")
    peer.wait(lambda: peer.believes("(not (open d1))"))
    assert not peer.believes("(alarm)")


def test_validate_names_the_step_that_fails(embed):
    peer = embed()
    good = peer.call("validate", plan="(go rob d1 r0 r1)", goal="(at rob r1)")
    assert (good.valid, good.step, good.cost) == (True, 0, 1)
    bad = peer.call("validate", plan="(go rob d2 r1 r2)", **TEXTS)
    assert (bad.success, bad.valid, bad.step) == (True, False, 1)
    assert "(at rob r1)" in bad.reason
    assert not peer.call("validate", plan="(fly rob)").success


def test_a_hard_request_holds_up_neither_answers_nor_a_mission(embed, skills):
    peer = embed(accept_timeout=100.0)
    assert peer.call("update_world", **LAMPS).success
    assert peer.call("plan", goal=HOPELESS_GOAL, time_limit=0.2).code == Code.OUT_OF_TIME

    hard = peer.send("plan", goal=HOPELESS_GOAL, time_limit=600.0)
    assert peer.believes("(at rob r0)")
    assert peer.call("validate", plan="", goal="(at rob r0)").valid
    skills.automatic = True
    assert peer.result(peer.achieve("(at rob r8)"))[0] == SUCCEEDED
    assert not hard.done()

    crowd = [peer.send("plan") for _ in range(MOST_WAITING_REQUESTS + 1)]
    assert peer.wait_for(crowd[-1]).code == Code.UNAVAILABLE


def test_a_missing_server_is_named(embed):
    peer = embed(accept_timeout=0.2)
    status, result = peer.result(peer.achieve("(holding rob cup)"))
    assert (status, result.code) == (ABORTED, Achieve.Result.NO_SERVER)
    assert "grasp" in result.reason
    assert peer.wait(lambda: peer.health)["skills"].message == "nothing serves /perform"


def test_the_lifecycle(embed, skills):
    peer = embed(autostart=False, accept_timeout=100.0, cancel_timeout=100.0)
    assert peer.call("plan").code == Code.UNAVAILABLE
    assert change_state(peer, "configure")
    assert peer.call("update_world", facts=["(alarm)"]).success
    assert peer.result(peer.achieve("(at rob r1)"))[1].code == Achieve.Result.UNAVAILABLE

    assert change_state(peer, "activate")
    goal = peer.achieve("(at rob r1)")
    job = peer.job(skills, 1)
    assert change_state(peer, "deactivate")
    peer.wait(lambda: job.cancel_requested)
    assert not change_state(peer, "cleanup")
    job.end(CANCELED)
    assert peer.result(goal)[1].code == Achieve.Result.DEACTIVATED

    skills.automatic = True
    for label in ("cleanup", "configure", "activate"):
        assert change_state(peer, label)
    assert peer.believes("(alarm)")
    assert peer.result(peer.achieve("(at rob r1)"))[0] == SUCCEEDED


def test_parameters_are_checked_and_never_silently_without_effect(embed):
    peer = embed(autostart=False)

    def refusal(name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return peer.call("set_parameters", parameters=[change]).results[0].reason

    assert refusal("debounce", 1) == ""
    assert "not from 0 to" in refusal("debounce", -1)
    assert "not a number" in refusal("debounce", "soon")
    assert "quote" in refusal("functional", [True])
    assert change_state(peer, "configure")
    assert "clean up first" in refusal("debounce", 2)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"domain": ERRANDS["problem"]}, "corridor.pddl:2:"),
        ({"skill_namespaces": ["grsap=arm"]}, "grsap"),
        ({"sensed": ["opn"]}, "opn"),
        ({"planner": "forwards"}, "forwards"),
    ],
)
def test_a_bad_configuration_is_explained(embed, parameters, cause):
    peer = embed(**parameters)
    assert cause in peer.planner.failure
    assert "Traceback" not in peer.planner.failure
    assert peer.call("get_state").current_state.label == "unconfigured"


def test_stop_is_heard_from_a_best_effort_publisher_and_cancel_needs_no_handle(embed, skills):
    peer = embed(accept_timeout=100.0, cancel_timeout=100.0)
    goal = peer.achieve("(at rob r1)")
    job = peer.job(skills, 1)
    button = peer.create_publisher(Empty, "stop", qos_profile_sensor_data)
    peer.create_timer(0.05, lambda: button.publish(Empty()))
    peer.wait(lambda: job.cancel_requested)
    job.end(CANCELED)
    assert peer.call("cancel").success
    assert peer.result(goal)[1].code == Achieve.Result.CANCELLED


def test_a_damaged_journal_is_kept_and_nothing_moves_until_resumed(embed, skills, tmp_path):
    (tmp_path / "journal.sqlite3").write_bytes(b"rubbish" * 1000)
    peer = embed(accept_timeout=100.0)
    assert "damaged" in peer.wait(lambda: peer.health)["journal"].message
    assert next(tmp_path.glob("*.damaged-*Z")).read_bytes() == b"rubbish" * 1000
    peer.achieve("(at rob r1)")
    peer.let_planner_act()
    assert not skills.offers
    assert peer.call("resume").success
    peer.job(skills, 1).end()


def test_on_a_full_disk_nothing_is_dispatched_until_there_is_room(launch, skills):
    peer = launch(accept_timeout=100)
    goal = peer.achieve("(at rob r2)")
    first = peer.job(skills, 1)
    room = resource.prlimit(peer.planner.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(peer.planner.pid, resource.RLIMIT_FSIZE, (1, room[1]))
    first.end()
    peer.wait(lambda: peer.health and peer.health["journal"].level == DiagnosticStatus.ERROR)
    assert not peer.call("update_world", facts=["(alarm)"]).success
    assert not peer.call("resume").success
    assert not peer.believes("(alarm)")
    assert len(skills.offers) == 1

    resource.prlimit(peer.planner.pid, resource.RLIMIT_FSIZE, room)
    peer.wait(lambda: peer.health["journal"].level == DiagnosticStatus.OK)
    assert len(skills.offers) == 1
    assert peer.call("resume").success
    peer.job(skills, 2).end()
    assert peer.result(goal)[0] == SUCCEEDED


def test_a_check_that_would_take_for_ever_ends_at_the_time_limit(embed):
    peer, names = embed(planning_time_limit=0.2), [f"?d{n}" for n in range(11)]
    pairs = " ".join(f"(= {one} {other})" for one, other in combinations(names, 2))
    answer = peer.call("validate", goal=f"(forall ({' '.join(names)} - door) (or {pairs}))")
    assert not answer.success and "time limit" in answer.reason
    assert peer.call("validate", goal="(at rob r0)").valid
