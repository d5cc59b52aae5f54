"""PlanSys2's ``actions_hub`` protocol, so that its performers run as they are."""

import time
from dataclasses import dataclass
from typing import Any

from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.node import Node

from strips_planner_ros.robot.bindings import Binding
from strips_planner_ros.ros.robot.calls import cancelled, found, supervised
from strips_planner_ros.ros.robot.channels import Channel, Settings
from strips_planner_ros.ros.robot.messages import type_named
from strips_planner_ros.ros.skill_server import Execution, SkillError, Steps

_REQUEST_PERIOD = 0.5


@dataclass
class _Deal:
    execution: Execution
    performer: str = ""
    finish: Any = None
    next_request: float = 0.0
    #: The call that asks the performer for its state, after a cancel.
    inquiry: Any = None


class PerformerChannel(Channel):
    """The first performer to respond gets the step, and the others are rejected."""

    def __init__(self, node: Node, binding: Binding) -> None:
        super().__init__(node, binding)
        self.request = type_named("plansys2_msgs/ActionExecution", "msg", ("performer",))
        self._hub = node.create_publisher(self.request, self.name, 100)
        node.create_subscription(self.request, self.name, self._on_message, 100)
        self._action = str(binding.path[1]).lower()
        self._deals: dict[tuple[str, ...], _Deal] = {}
        #: A response to any other request is for another node on the hub to answer.
        self._offered: set[tuple[str, ...]] = set()
        self._states: dict[str, Any] = {}

    def is_ready(self) -> bool:
        own = self.node.get_name()
        listeners = self.node.get_subscriptions_info_by_topic(self._hub.topic_name)
        return any(listener.node_name != own for listener in listeners)

    def perform(self, settings: Settings, execution: Execution) -> Steps:
        deal = self._deals[execution.arguments] = _Deal(execution)
        self._offered.add(execution.arguments)
        try:
            try:
                yield from found(lambda: self._offer(deal), f"{execution.action} on {self.name}")
            finally:
                if deal.performer and execution.halt_requested.is_set():
                    yield from cancelled(lambda: self._is_over(deal), lambda: self._cancel(deal))
            yield from supervised(
                self.node,
                deal.performer,
                self.binding.timeout,
                lambda: self._is_over(deal),
                lambda: self._cancel(deal),
            )
        finally:
            del self._deals[execution.arguments]
        if not deal.finish.success:
            raise SkillError(f"{deal.performer} failed: {deal.finish.status}")
        return None

    def _send(self, kind: int, node_id: str, arguments: tuple[str, ...]) -> None:
        self._hub.publish(
            self.request(type=kind, node_id=node_id, action=self._action, arguments=arguments)
        )

    def _offer(self, deal: _Deal) -> bool:
        if not deal.performer and time.monotonic() >= deal.next_request:
            deal.next_request = time.monotonic() + _REQUEST_PERIOD
            self._send(self.request.REQUEST, self.node.get_name(), deal.execution.arguments)
        return bool(deal.performer)

    def _on_message(self, message: Any) -> None:
        arguments = tuple(message.arguments)
        deal = self._deals.get(arguments)
        if message.action != self._action or arguments not in self._offered:
            return
        if message.type == message.RESPONSE:
            is_first = deal is not None and not deal.performer
            self._send(message.CONFIRM if is_first else message.REJECT, message.node_id, arguments)
            if deal and is_first:
                deal.performer = message.node_id
        elif deal and message.node_id == deal.performer:
            if message.type == message.FEEDBACK:
                deal.execution.report(message.completion, message.status)
            elif message.type == message.FINISH:
                deal.finish = message

    def _cancel(self, deal: _Deal) -> None:
        """The protocol acknowledges no cancel, but a performer that has obeyed is inactive."""
        self._send(self.request.CANCEL, deal.performer, deal.execution.arguments)
        if deal.performer not in self._states:
            self._states[deal.performer] = self.node.create_client(
                GetState, f"{deal.performer}/get_state"
            )
        elif self._states[deal.performer].service_is_ready():
            deal.inquiry = self._states[deal.performer].call_async(GetState.Request())

    def _is_over(self, deal: _Deal) -> bool:
        answer = deal.inquiry and deal.inquiry.result()
        is_idle = answer and answer.current_state.id == State.PRIMARY_STATE_INACTIVE
        return bool(deal.finish or is_idle)
