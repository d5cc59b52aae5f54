"""`~/explain`, the client, and `watch` and `shell` on a real pseudo-terminal."""

import os
import sys

import pexpect
import pytest
from node_harness import ABORTED, DEADLINE, ERRANDS, ROOT

from strips_planner_ros.ros.client import PlannerClient


@pytest.fixture
def terminal(tmp_path):
    children = []

    def spawn(*arguments):
        settings = {"PYTHONPATH": f"{ROOT}:{os.environ.get('PYTHONPATH', '')}", "TERM": "xterm"}
        environment = os.environ | settings | {"XDG_STATE_HOME": str(tmp_path)}
        command = ["-m", "strips_planner_ros.cli", *arguments]
        options = {"timeout": DEADLINE, "encoding": "utf-8", "dimensions": (40, 160)}
        children.append(pexpect.spawn(sys.executable, command, env=environment, **options))
        return children[-1]

    yield spawn
    for child in children:
        child.close(force=True)


def test_a_goal_without_a_plan_comes_back_with_its_cause(launch):
    peer = launch()
    peer.call("update_world", facts=["(not (open d3))"])
    status, result = peer.result(peer.achieve("(at rob r4)"))
    assert (status, result.changes) == (ABORTED, ["(open d3)"])
    assert "if (open d3) held, 4 steps would do" in result.reason
    with PlannerClient() as client:
        assert "which needs (open d3)" in client.explain().reason


def test_the_client_may_be_called_from_a_callback(launch):
    peer, answers = launch(), []
    with PlannerClient() as client:
        peer.create_timer(0.01, lambda: answers.append(client.ask("(at rob ?room)")))
        assert peer.wait(lambda: answers)[0] == [{"?room": "r0"}]


def test_watch_shows_the_mission_and_keeps_escapes_as_text(launch, skills, terminal):
    peer = launch()
    watch = terminal("watch")
    watch.expect_exact("lifecycle: active")
    peer.achieve("(at rob r8)")
    peer.job(skills, 1)
    watch.expect_exact("running")
    peer.observe("(not (open d7))", source="cam\x1b]0;owned\x07")
    peer.event("divergence")
    watch.expect_exact(r"cam\x1b]0;owned\x07")
    assert "\x1b]0;" not in watch.before
    watch.send("q")
    watch.expect(pexpect.EOF)


@pytest.mark.parametrize("is_live", [False, True])
def test_the_shell_completes_asks_tells_plans_and_remembers(launch, terminal, is_live):
    if is_live:
        launch()
    arguments = () if is_live else ERRANDS.values()
    shell = terminal("shell", *arguments)

    def say(line, answer):
        shell.expect_exact("planner> ")
        shell.sendline(line)
        shell.expect_exact(answer)

    say("ask (at rob ?room)", "?room = r0")
    say("tell (not (ope\t d2))", "\n")
    say("why (at rob r2)", "if (open d2) held")
    say("tell (opne d2)", "did you mean 'open'")
    say("plan (at rob r1)", "(go rob d1 r0 r1)")
    shell.expect_exact("planner> ")  # Until readline has the terminal, Ctrl-D would be lost.
    shell.sendeof()
    shell.expect(pexpect.EOF)
    shell = terminal("shell", *arguments)
    say("\x10", "(go rob d1 r0 r1)")
