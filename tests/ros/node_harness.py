"""The planner as a process of its own, and a plain rclpy peer that plays everyone else."""

import json
import os
import subprocess
import sys
from pathlib import Path

from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Empty
from std_srvs.srv import Trigger
from strips_planner_ros.action import Achieve, Perform
from strips_planner_ros.msg import Event, Observation, Plan, World
from strips_planner_ros.srv import Explain, GetPlan, Query, UpdateWorld, Validate

from strips_planner_ros.ros import qos

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
ERRANDS = {"domain": str(HERE / "errands.pddl"), "problem": str(HERE / "corridor.pddl")}
DEADLINE = 120
SUCCEEDED, ABORTED = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED
CANCELED = GoalStatus.STATUS_CANCELED

# Forty lamps that flip in pairs can never have just one lit, and no heuristic sees why.
LAMPS = {
    "objects": [" ".join(f"l{i}" for i in range(40)) + " - lamp"],
    "facts": [f"(wired l{i} l{i + 1})" for i in range(39)],
}
HOPELESS_GOAL = "(and (lit l0) " + " ".join(f"(not (lit l{i}))" for i in range(1, 40)) + ")"

SERVICES = {
    "plan": GetPlan,
    "query": Query,
    "explain": Explain,
    "update_world": UpdateWorld,
    "validate": Validate,
    "pause": Trigger,
    "resume": Trigger,
    "cancel": Trigger,
    "change_state": ChangeState,
    "set_parameters": SetParameters,
    "get_state": GetState,
}


def start_python(*arguments, **options):
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": path}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **options)


def ros_arguments(**parameters):
    settings = [("-p", f"{name}:={json.dumps(value)}") for name, value in parameters.items()]
    return ["--ros-args", *(part for setting in settings for part in setting)]


def start_planner(parameters, *ros_options, **options):
    module = "strips_planner_ros.ros.planner_node"
    return start_python("-m", module, *ros_arguments(**parameters), *ros_options, **options)


def end_process(process):
    process.terminate()
    try:
        return process.wait(DEADLINE)
    finally:
        process.kill()


def names(plan):
    return [f"({' '.join([step.action, *step.arguments])})" for step in plan.steps]


class Job:
    """One goal at the mock skills. It ends when the test says so."""

    def __init__(self, handle):
        self.handle, self.goal, self.verdict = handle, handle.request, Future()
        self.name = f"({' '.join([self.goal.action, *self.goal.arguments])})"

    @property
    def cancel_requested(self):
        return self.handle.is_cancel_requested

    def end(self, status=SUCCEEDED):
        self.verdict.set_result(status)


class MockSkills:
    """A ``perform`` server in plain rclpy. While ``gate`` is pending, no goal is answered."""

    def __init__(self, node, name="perform"):
        self.offers, self.jobs, self.gate, self.automatic = [], [], None, False
        self.server = ActionServer(
            node,
            Perform,
            name,
            self._execute,
            goal_callback=self.on_goal,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    async def on_goal(self, goal):
        self.offers.append(goal)
        if self.gate:
            await self.gate
        return GoalResponse.ACCEPT

    async def _execute(self, handle):
        self.jobs.append(job := Job(handle))
        status = SUCCEEDED if self.automatic else await job.verdict
        {SUCCEEDED: handle.succeed, ABORTED: handle.abort, CANCELED: handle.canceled}[status]()
        return Perform.Result()


class Peer(Node):
    """Perception, operator and onlooker of one planner."""

    def __init__(self, process, name="peer"):
        super().__init__(name)
        self.process = process
        self.plans, self.worlds, self.events, self.feedback, self.health = [], [], [], [], {}
        self.goals = ActionClient(self, Achieve, "strips_planner/achieve")
        self.observations = self.create_publisher(Observation, "observations", qos.OBSERVATIONS)
        self.stops = self.create_publisher(Empty, "stop", 1)
        self._topics = [
            self.create_subscription(kind, topic, callback, profile)
            for kind, topic, callback, profile in (
                (Plan, "strips_planner/current_plan", self.plans.append, qos.LATCHED),
                (World, "strips_planner/world", self.worlds.append, qos.LATCHED),
                (Event, "strips_planner/events", self.events.append, qos.EVENTS),
                (DiagnosticArray, "/diagnostics", self._on_diagnostics, 10),
            )
        ]
        # Last of all: an answer to `get_state` shows that the planner has discovered the rest.
        self.calls = {
            name: self.create_client(kind, f"strips_planner/{name}")
            for name, kind in SERVICES.items()
        }
        process.add(self)

    def _on_diagnostics(self, array):
        self.health = {status.name.partition(": ")[2]: status for status in array.status}

    def connect(self, planner=None):
        """Wait until both ends have found each other, which is when a request gets its answer."""

        def is_found():
            assert planner is None or planner.poll() is None, "the planner has ended"
            return (
                all(client.service_is_ready() for client in self.calls.values())
                and self.goals.server_is_ready()
                and all(topic.get_publisher_count() for topic in self._topics)
                and self.observations.get_subscription_count()
                and self.stops.get_subscription_count()
            )

        self.wait(is_found)
        asked = []

        def is_answering():
            asked.append(self.send("get_state"))
            return self.process.spin_until(lambda: any(future.done() for future in asked), 0.5)

        self.wait(lambda: is_found() and is_answering())
        return self

    def stop_listening(self, ending=""):
        """A benchmark must not time its own reading of topics that it does not need."""
        for topic in self._topics:
            if topic.topic.endswith(ending):
                self.destroy_subscription(topic)

    def wait(self, condition):
        assert self.process.spin_until(condition, DEADLINE), [e.message for e in self.events[-20:]]
        return condition()

    def wait_for(self, future):
        self.wait(future.done)
        return future.result()

    def send(self, service, **fields):
        client = self.calls[service]
        return client.call_async(client.srv_type.Request(**fields))

    def call(self, service, **fields):
        return self.wait_for(self.send(service, **fields))

    def believes(self, formula):
        answer = self.call("query", formula=formula)
        assert answer.success, answer.reason
        return None if answer.unknown else answer.holds

    def observe(self, *facts, source="camera", **fields):
        self.observations.publish(Observation(facts=facts, source=source, **fields))

    def send_goal(self, goal, **fields):
        request = Achieve.Goal(goal=goal, **fields)
        return self.goals.send_goal_async(request, lambda m: self.feedback.append(m.feedback))

    def achieve(self, goal, **fields):
        handle = self.wait_for(self.send_goal(goal, **fields))
        assert handle.accepted
        return handle

    def result(self, handle):
        response = self.wait_for(handle.get_result_async())
        return response.status, response.result

    def job(self, skills, number):
        """The skills' goal of this number, counted from 1, once it has come."""
        self.wait(lambda: len(skills.jobs) >= number)
        return skills.jobs[number - 1]

    def event(self, kind, text=""):
        return self.wait(lambda: [e for e in self.events if e.kind == kind and text in e.message])[
            0
        ]

    def let_planner_act(self):
        """A synced update follows any dispatch that was due, so its absence means something."""
        for _ in range(3):
            assert self.call("update_world").success
        self.process.spin_until(lambda: False, 0.3)
