"""What arrives together is taken in a safe order. A frozen process makes it arrive together."""

import signal
from contextlib import contextmanager

from node_harness import ABORTED, names
from std_msgs.msg import Empty

from strips_planner_ros.ros.inbox import MOST_WAITING_BYTES
from strips_planner_ros.ros.limits import MOST_STATED


@contextmanager
def frozen(peer):
    peer.planner.send_signal(signal.SIGSTOP)
    try:
        yield
        peer.process.spin_until(lambda: False, 0.2)
    finally:
        peer.planner.send_signal(signal.SIGCONT)


def chatter(peer, count=100):
    for reading in range(count):
        peer.observe(f"(= (charge rob) {reading})", source="battery")


def test_a_stop_is_not_undone_by_a_resume_that_came_before_it(launch, skills):
    peer = launch(start_paused=True)
    peer.achieve("(at rob r8)")
    with frozen(peer):
        resumed = peer.send("resume")
        peer.stops.publish(Empty())
    peer.wait_for(resumed)
    peer.event("control", "stopped")
    peer.let_planner_act()
    assert [event.message for event in peer.events if event.kind == "control"][-1] != "resumed"
    assert all(job.cancel_requested for job in skills.jobs)


def test_a_goal_does_not_overtake_observations(embed):
    peer = embed()
    peer.call("update_world", facts=["(alarm)"])
    chatter(peer)
    peer.observe("(not (alarm))")
    assert peer.result(peer.achieve("(alarm)"))[0] == ABORTED


def test_a_result_does_not_overtake_observations(embed, skills):
    peer = embed(settle_time=0.0)
    goal = peer.achieve("(at rob r3)")
    job = peer.job(skills, 1)
    chatter(peer)
    peer.observe("(not (open d2))")
    job.end()
    assert peer.result(goal)[0] == ABORTED
    assert names(peer.plans[-1])[1] == "(go rob d2 r1 r2)" and len(skills.offers) == 1


def test_updates_behind_observations_keep_their_own_order(embed):
    peer = embed()
    chatter(peer, 900)
    sent = [peer.send("update_world", facts=[f"(= (charge rob) -{n})"]) for n in range(1, 4)]
    assert all(peer.wait_for(future).success for future in sent)
    assert peer.believes("(= (charge rob) -3)")


def test_too_much_is_refused_aloud(embed):
    peer = embed()
    answer = peer.call("update_world", facts=["(alarm)" * (MOST_STATED + 1)])
    assert "send them in several" in answer.reason
    peer.observe("(alarm)" + " " * MOST_WAITING_BYTES)
    peer.event("refused", "the oldest are dropped")
    assert peer.believes("(alarm)") is False


def test_a_step_waits_until_its_server_has_shown_that_it_hears(embed, skills):
    asked, answer = [], skills.server._execute_get_result_request

    async def lose_the_first_three(request):
        asked.append(len(skills.offers))
        if len(asked) > 3:
            await answer(request)

    skills.server._execute_get_result_request = lose_the_first_three
    peer = embed(accept_timeout=100)
    peer.achieve("(at rob r1)")
    peer.job(skills, 1)
    assert asked[:4] == [0, 0, 0, 0]


def test_after_a_restart_a_step_that_no_server_knows_is_not_waited_for(launch, skills):
    first = launch(cancel_timeout=1000)
    first.achieve("(at rob r1)")
    first.job(skills, 1)
    first.planner.kill()
    first.planner.wait()
    skills.server._goal_handles.clear()  # As if it had been restarted too.
    second = launch(cancel_timeout=1000)
    assert second.call("resume").success
    assert second.job(skills, 2).name == "(go rob d1 r0 r1)"
