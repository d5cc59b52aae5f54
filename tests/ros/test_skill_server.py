import itertools
import threading
from types import SimpleNamespace

import pytest
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node
from strips_planner_ros.action import Perform
from strips_planner_ros.msg import Heartbeat

from strips_planner_ros.ros import qos
from strips_planner_ros.ros.skill_server import Halt, SkillError, SkillServer

DEADLINE = 60


@pytest.fixture
def bench(ros):
    server = ros.add(SkillServer("skills", period=0.01))
    node = ros.add(Node("caller"))
    client = ActionClient(node, Perform, "perform")
    ids, log = itertools.count(), []

    def wait(future):
        assert ros.spin_until(future.done, DEADLINE)
        return future.result()

    def send(action, *arguments, **fields):
        fields.setdefault("execution_id", str(next(ids)))
        goal = Perform.Goal(action=action, arguments=arguments, **fields)
        return wait(client.send_goal_async(goal, lambda m: log.append(m.feedback.message)))

    def result(handle):
        response = wait(handle.get_result_async())
        return response.status, response.result.message

    @server.skill("drive")
    def drive(execution):
        try:
            while True:
                execution.report(0.5, "driving")
                yield
        except Halt:
            yield
            yield
            log.append("standing")

    @server.skill("lift")
    def lift(execution):
        try:
            while True:
                execution.report(0.5, "driving")
                execution.sleep(0.01)
        finally:
            log.append("standing")

    assert ros.spin_until(client.server_is_ready, DEADLINE)
    return SimpleNamespace(server=server, node=node, send=send, result=result, log=log)


def test_a_skill_gets_its_arguments_and_succeeds_by_returning(bench):
    bench.server.skill("Greet")(lambda execution, name: f"hello {name}")
    assert bench.result(bench.send("GREET", "Ada")) == (GoalStatus.STATUS_SUCCEEDED, "hello ada")


@pytest.mark.parametrize(
    ("error", "message"),
    [(SkillError("jammed"), "jammed"), (ValueError("bug"), "ValueError: bug")],
)
def test_a_skill_that_raises_is_aborted_and_the_next_goal_is_taken(bench, error, message):
    @bench.server.skill("fail")
    def fail(execution):
        yield
        raise error

    for _ in range(2):
        assert bench.result(bench.send("fail")) == (GoalStatus.STATUS_ABORTED, message)


def test_an_execution_id_never_runs_twice(bench):
    bench.server.skill("count")(lambda execution: bench.log.append(execution.id))
    bench.result(bench.send("count", execution_id="once"))
    assert not bench.send("count", execution_id="once").accepted
    assert bench.log == ["once"]


def test_bad_goals_are_refused(bench):
    assert not bench.send("fly").accepted
    assert not bench.send("drive", execution_id="").accepted
    assert not bench.send("drive", heartbeat_topic="not a topic").accepted


@pytest.mark.parametrize("action", ["drive", "lift"])
def test_cancel_is_confirmed_only_when_the_skill_has_ended(ros, bench, action):
    handle = bench.send(action)
    assert ros.spin_until(lambda: "driving" in bench.log, DEADLINE)
    handle.cancel_goal_async()
    assert bench.result(handle) == (GoalStatus.STATUS_CANCELED, "cancelled")
    assert "standing" in bench.log


def test_a_skill_halts_when_the_heartbeat_lapses(ros, bench):
    beats = bench.node.create_publisher(Heartbeat, "/beat", qos.HEARTBEAT)
    timer = bench.node.create_timer(0.01, lambda: beats.publish(Heartbeat(execution_ids=["a"])))
    handle = bench.send("drive", execution_id="a", heartbeat_topic="/beat", heartbeat_timeout=2.0)
    assert ros.spin_until(lambda: "driving" in bench.log, DEADLINE)
    timer.cancel()
    assert bench.result(handle) == (GoalStatus.STATUS_ABORTED, "the planner's heartbeat lapsed")
    assert "standing" in bench.log


def test_a_goal_that_no_heartbeat_names_never_starts(bench):
    handle = bench.send("drive", heartbeat_topic="/beat", heartbeat_timeout=0.2)
    assert bench.result(handle)[0] == GoalStatus.STATUS_ABORTED
    assert bench.log == []


@pytest.mark.parametrize(
    ("looks", "status"), [(False, GoalStatus.STATUS_SUCCEEDED), (True, GoalStatus.STATUS_CANCELED)]
)
def test_a_plain_function_that_never_heard_of_a_cancel_has_done_its_work(bench, ros, looks, status):
    gate = threading.Event()
    bench.server.skill("grasp")(
        lambda execution: (execution.halt_requested if looks else gate).wait(DEADLINE)
    )
    handle = bench.send("grasp")
    assert ros.spin_until(handle.cancel_goal_async().done, DEADLINE)
    gate.set()
    assert bench.result(handle)[0] == status
