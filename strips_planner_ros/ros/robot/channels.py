"""The ways out to a robot's own nodes: an action, a service or a topic."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from strips_planner_ros.robot.bindings import PRESENT_POSITIONS, Binding, shortfall
from strips_planner_ros.robot.values import MistakeError, filled, placeholders
from strips_planner_ros.ros.robot.calls import Goal, cancelled, found, seconds_now, supervised
from strips_planner_ros.ros.robot.joints import Joints
from strips_planner_ros.ros.robot.messages import field_of, message_of, type_named
from strips_planner_ros.ros.skill_server import Execution, SkillError, Steps

Settings = Mapping[str, Any]
_STATUSES = {GoalStatus.STATUS_SUCCEEDED: "succeeded", GoalStatus.STATUS_ABORTED: "aborted"}
#: Seconds between a halt message and the step's result, for the robot to come to rest.
_BRAKING = 0.5


class Channel:
    """``settings`` are a binding's, with the arguments of one step filled in."""

    #: The type of what is sent, and of what comes back.
    request: Any
    answer: Any = None

    def __init__(self, node: Node, binding: Binding) -> None:
        self.node, self.binding, self.name = node, binding, binding.name

    def is_ready(self) -> bool:
        raise NotImplementedError

    def perform(self, settings: Settings, execution: Execution) -> Steps:
        raise NotImplementedError

    def message(self, settings: Settings) -> Any:
        """Raises ``MistakeError`` if any part of the settings does not fit the type."""
        self._judge(settings, self.answer and self.answer(), is_rehearsal=True)
        return message_of(self.request, settings.get("message", {}), ("message",))

    def _judge(self, settings: Settings, answer: Any, is_rehearsal: bool = False) -> None:
        for field, rule in settings.get("success", {}).items():
            try:
                failure = shortfall({field: rule}, partial(field_of, answer, path=(field,)))
            except MistakeError as mistake:
                raise MistakeError(("success", *mistake.path), str(mistake), mistake.hint) from None
            if failure and not is_rehearsal:
                raise SkillError(f"{self.name} ended, but its {failure}")


class ActionChannel(Channel):
    def __init__(self, node: Node, binding: Binding) -> None:
        super().__init__(node, binding)
        kind = type_named(binding.settings["type"], "action")
        self.request, self.answer = kind.Goal, kind.Result
        self._client = ActionClient(node, kind, self.name)

    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def perform(self, settings: Settings, execution: Execution) -> Steps:
        yield from found(self.is_ready, self.name)
        goal = Goal(self._client, self.message(settings))
        yield from supervised(self.node, self.name, self.binding.timeout, goal.is_over, goal.cancel)
        if goal.response is None:
            raise SkillError(f"{self.name} rejected the goal")
        status = _STATUSES.get(goal.response.status, "cancelled")
        if status not in settings.get("accept", ["succeeded"]):
            raise SkillError(f"the goal at {self.name} was {status}: {goal.response.result}")
        self._judge(settings, goal.response.result)
        return None


class ServiceChannel(Channel):
    """A call cannot be cancelled, so a halt waits for its response."""

    def __init__(self, node: Node, binding: Binding) -> None:
        super().__init__(node, binding)
        kind = type_named(binding.settings["type"], "srv")
        self.request, self.answer = kind.Request, kind.Response
        self._client = node.create_client(kind, self.name)

    def is_ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def perform(self, settings: Settings, execution: Execution) -> Steps:
        yield from found(self.is_ready, self.name)
        call = self._client.call_async(self.message(settings))
        yield from supervised(self.node, self.name, self.binding.timeout, call.done, lambda: None)
        usual = {"success": True} if hasattr(call.result(), "success") else {}
        self._judge({"success": usual, **settings}, call.result())
        return None


class TopicChannel(Channel):
    """A message that is repeated at a ``rate`` is always followed by the halt message."""

    def __init__(self, node: Node, binding: Binding) -> None:
        super().__init__(node, binding)
        self.request = type_named(binding.settings["type"], "msg")
        self._publisher = node.create_publisher(self.request, self.name, 10)
        self._joints = Joints()
        if topic := binding.settings.get("joint_states"):
            node.create_subscription(JointState, topic, self._on_joints, qos_profile_sensor_data)

    def is_ready(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def message(self, settings: Settings) -> Any:
        duration = settings.get("duration", 0.0)
        if not (isinstance(duration, float) and duration >= 0):
            raise MistakeError(("duration",), f"expected a number of seconds, not {duration!r}")
        self._halt_message(settings)
        return super().message(settings)

    def perform(self, settings: Settings, execution: Execution) -> Steps:
        yield from found(self.is_ready, self.name)
        yield from found(lambda: self._knows_joints(settings), settings.get("joint_states", ""))
        message, due = self.message(settings), seconds_now(self.node)
        end, must_halt = due + settings.get("duration", 0.0), True
        try:
            while True:
                if seconds_now(self.node) >= due:
                    self._publisher.publish(message)
                    due += 1 / settings["rate"] if "rate" in settings else float("inf")
                if seconds_now(self.node) >= end:
                    must_halt = "rate" in settings
                    return None
                yield
        finally:
            if must_halt and settings["halt"] != "none":
                yield from self._halt(settings, end)

    def _halt(self, settings: Settings, end: float) -> Steps:
        """To halt at old positions would throw the arm back, so it waits for new ones, or `end`."""

        def can_halt() -> bool:
            is_needed = any(use[2] == PRESENT_POSITIONS for use in placeholders(settings["halt"]))
            return not is_needed or self._knows_joints(settings)

        yield from cancelled(lambda: can_halt() or seconds_now(self.node) >= end)
        if can_halt():
            self._publisher.publish(self._halt_message(settings))
        rest = time.monotonic() + _BRAKING
        yield from cancelled(lambda: time.monotonic() > rest)
        return None

    def _on_joints(self, message: JointState) -> None:
        self._joints.hear(message.name, message.position)

    def _watched(self, settings: Settings) -> list[str]:
        """The joints whose positions the halt message may use."""
        names = settings.get("message", {}).get("joint_names") if "joint_states" in settings else ()
        return list(map(str, names)) if isinstance(names, list) else []

    def _knows_joints(self, settings: Settings) -> bool:
        return not self._joints.stale(self._watched(settings))

    def _halt_message(self, settings: Settings) -> Any:
        present = [self._joints.positions.get(name, 0.0) for name in self._watched(settings)]
        halt = filled(settings["halt"], {PRESENT_POSITIONS: present}, {})
        return None if halt == "none" else message_of(self.request, halt, ("halt",))
