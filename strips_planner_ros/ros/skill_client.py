"""The planner's end of ``perform``: sends steps, cancels them, and vouches for them by heartbeat.

It calls the action's three services itself. rclpy's ``ActionClient`` cannot cancel a goal that it
has not seen accepted, as after a restart, and it decodes the status of every recent goal each
time that one changes.
"""

import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from action_msgs.msg import GoalInfo, GoalStatus
from action_msgs.srv import CancelGoal
from rclpy.client import Client
from rclpy.node import Node
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

from strips_planner_ros.action import Perform
from strips_planner_ros.execution.commands import Dispatch
from strips_planner_ros.execution.events import (
    Ending,
    Event,
    SkillLost,
    StepAccepted,
    StepEnded,
    StepProgressed,
)
from strips_planner_ros.execution.views import Health, Level
from strips_planner_ros.msg import Heartbeat
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.parameters import NodeSettings
from strips_planner_ros.ros.roll_call import RollCall

_CANCEL_PERIOD = 1.0
_MOST_CANCEL_REQUESTS = 60
_LONGEST_MESSAGE = 2000
_GREETING_PERIOD, _MOST_GREETINGS = 1.0, 10
_ENDINGS = {
    GoalStatus.STATUS_SUCCEEDED: Ending.SUCCEEDED,
    GoalStatus.STATUS_ABORTED: Ending.FAILED,
    GoalStatus.STATUS_CANCELED: Ending.CANCELLED,
}


class _Server:
    """The ``perform`` action of one namespace."""

    def __init__(self, node: Node, namespace: str, on_feedback: Callable[[Any], None]) -> None:
        self.name: str = node.resolve_topic_name(f"{namespace}/perform" if namespace else "perform")
        prefix, types = f"{self.name}/_action", Perform.Impl
        self.goals = node.create_client(types.SendGoalService, f"{prefix}/send_goal")
        self.results = node.create_client(types.GetResultService, f"{prefix}/get_result")
        self.cancels = node.create_client(CancelGoal, f"{prefix}/cancel_goal")
        self.feedback = node.create_subscription(
            types.FeedbackMessage, f"{prefix}/feedback", on_feedback, 10
        )
        self.clients = (self.goals, self.results, self.cancels)
        self._has_answered, self._next_greeting = False, 0.0
        self._greetings: deque[Future] = deque()

    def can_take_goals(self) -> bool:
        """A goal is lost if the server has yet to discover its client. So first ask, as often as
        need be, for the result of no goal: that client was made later.
        """
        if not self.is_ready():
            self._has_answered = False
        elif any(greeting.done() for greeting in self._greetings):
            self._has_answered = True
        elif not self._has_answered and time.monotonic() >= self._next_greeting:
            self._next_greeting = time.monotonic() + _GREETING_PERIOD
            self._greetings.append(self.results.call_async(self.results.srv_type.Request()))
        while len(self._greetings) > (0 if self._has_answered else _MOST_GREETINGS):
            self.results.remove_pending_request(self._greetings.popleft())
        return self._has_answered

    def is_ready(self) -> bool:
        return all(client.service_is_ready() for client in self.clients)


@dataclass
class _Execution:
    """``goal`` is None once it has been sent. After a restart any of ``servers`` may have it."""

    id: str
    servers: tuple[_Server, ...]
    goal: Perform.Goal | None = None
    released: bool = False
    lost: bool = False
    cancel_requests: int = 0
    next_cancel: float = 0.0
    #: When a heartbeat last named it.
    vouched_for: float = field(default_factory=time.monotonic)
    calls: list[tuple[Client, Future]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.goal_id = UUID(uuid=list(_uuid_of(self.id)))


def _uuid_of(execution_id: str) -> bytes:
    return uuid.uuid5(uuid.NAMESPACE_OID, execution_id).bytes


class SkillClient:
    """Reports what becomes of each step to ``tell``, perhaps from inside ``cancel``."""

    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        robots: Iterable[str],
        tell: Callable[[Event], None],
    ) -> None:
        self._node = node
        self._settings = settings
        self._tell = tell
        self._servers: dict[str, _Server] = {}
        self._executions: dict[bytes, _Execution] = {}
        self._has_dispatched = False
        self._heartbeats = node.create_publisher(Heartbeat, "~/heartbeat", qos.HEARTBEAT)
        # Discovery takes a while, so it starts before the first dispatch.
        robots = list(robots)
        named = [[robot] for robot in robots] or [[]]
        for namespace in (
            *settings.routes.values(),
            *(settings.namespace_of("", robot) for robot in named),
        ):
            self._server(namespace)
        fleet = robots if settings.halt_time else ()
        cancels = {r: self._server(settings.namespace_of("", [r])).cancels for r in fleet}
        self._roll_call = RollCall(cancels, tell)

    def prepare(self, dispatch: Dispatch) -> None:
        """Hold a step until ``release``, when it is in the journal."""
        step, self._has_dispatched = dispatch.step, True
        goal = Perform.Goal(
            execution_id=dispatch.execution_id,
            action=step.action,
            arguments=step.arguments,
            duration=float(step.duration or 0.0),
            heartbeat_topic=self._heartbeats.topic_name,
            heartbeat_timeout=self._settings.heartbeat_timeout,
        )
        server = self._server(self._settings.namespace_of(step.action, dispatch.robots))
        execution = _Execution(dispatch.execution_id, (server,), goal)
        self._executions[_uuid_of(execution.id)] = execution

    def release(self, execution_id: str) -> None:
        if execution := self._executions.get(_uuid_of(execution_id)):
            execution.released = True
            self._send_if_ready(execution)

    def cancel(self, execution_id: str) -> None:
        """An id that is not known here was dispatched by the node's previous process."""
        key = _uuid_of(execution_id)
        if key not in self._executions:
            self._executions[key] = _Execution(execution_id, tuple(self._servers.values()))
        execution = self._executions[key]
        if execution.goal is None:
            self._request_cancel(execution)
        elif execution.released:
            self._end(execution, Ending.NO_SERVER, f"nothing serves {execution.servers[0].name}")
        else:
            self._end(execution, Ending.CANCELLED, "it was never sent")

    def cancel_all(self) -> None:
        for execution in list(self._executions.values()):
            self.cancel(execution.id)

    def poll(self) -> None:
        """Call several times a second: ROS does not say when a server comes or goes."""
        for server in self._servers.values():
            server.can_take_goals()
        for execution in list(self._executions.values()):
            if execution.goal is not None:
                self._send_if_ready(execution)
            elif self._has_surely_halted(execution):
                self._end(execution, Ending.CANCELLED, "it has had no heartbeat for long enough")
            elif execution.cancel_requests >= _MOST_CANCEL_REQUESTS:
                self._forget(execution)
            elif execution.cancel_requests and time.monotonic() >= execution.next_cancel:
                self._request_cancel(execution)
            elif len(execution.servers) == 1 and not execution.servers[0].is_ready():
                self._lose(execution)
        self._beat()
        self._roll_call.poll()

    def _has_surely_halted(self, execution: _Execution) -> bool:
        """Only on the user's word, and only for a server that can no longer say so itself."""
        silence = time.monotonic() - execution.vouched_for
        is_gone = all(self._roll_call.is_out(server.cancels) for server in execution.servers)
        return is_gone and execution.cancel_requests > 1 and silence > self._settings.lease

    def health(self) -> Health:
        counts = {
            server.name: self._node.count_publishers(server.feedback.topic_name)
            for server in self._servers.values()
        }
        faults = [
            f"{count} servers answer at {name}" if count else f"nothing serves {name}"
            for name, count in counts.items()
            if count != 1
        ]
        values = tuple((name, str(count)) for name, count in counts.items())
        level = Level.WARN if faults else Level.OK
        return Health("skills", level, "; ".join(faults) or "every server is up", values)

    def close(self) -> None:
        for server in self._servers.values():
            self._node.destroy_subscription(server.feedback)
            for client in server.clients:
                self._node.destroy_client(client)
        self._node.destroy_publisher(self._heartbeats)
        self._executions.clear()

    def _server(self, namespace: str) -> _Server:
        if namespace not in self._servers:
            self._servers[namespace] = _Server(self._node, namespace, self._on_feedback)
        return self._servers[namespace]

    def _beat(self) -> None:
        """A step that ignores a cancel request, or never got it, loses its heartbeat too."""
        running = [
            execution
            for execution in self._executions.values()
            if execution.released and execution.goal is None and execution.cancel_requests < 2
        ]
        for execution in running:
            execution.vouched_for = time.monotonic()
        self._heartbeats.publish(Heartbeat(execution_ids=[execution.id for execution in running]))

    def _send_if_ready(self, execution: _Execution) -> None:
        server = execution.servers[0]
        if execution.released and server.can_take_goals():
            request = server.goals.srv_type.Request(goal_id=execution.goal_id, goal=execution.goal)
            execution.goal = None
            self._call(execution, server.goals, request, self._on_answer)
            self._beat()

    def _request_cancel(self, execution: _Execution) -> None:
        """It is repeated, with a request for the result, as either may be lost with a link."""
        request = CancelGoal.Request(goal_info=GoalInfo(goal_id=execution.goal_id))
        for server in execution.servers:
            self._call(execution, server.cancels, request)
            if execution.cancel_requests or not execution.released:
                self._request_result(execution, server)
        execution.cancel_requests += 1
        execution.next_cancel = time.monotonic() + _CANCEL_PERIOD

    def _request_result(self, execution: _Execution, server: _Server) -> None:
        request = server.results.srv_type.Request(goal_id=execution.goal_id)
        self._call(execution, server.results, request, partial(self._on_result, server))

    def _call(
        self,
        execution: _Execution,
        client: Client,
        request: object,
        on_response: Callable[[_Execution, Any], None] | None = None,
    ) -> None:
        future = client.call_async(request)
        execution.calls.append((client, future))
        if on_response:
            future.add_done_callback(partial(self._deliver, execution, on_response))

    def _deliver(
        self, execution: _Execution, on_response: Callable[[_Execution, Any], None], future: Future
    ) -> None:
        if self._executions.get(_uuid_of(execution.id)) is execution:
            on_response(execution, future.result())

    def _on_answer(self, execution: _Execution, response: Any) -> None:
        server = execution.servers[0]
        if not response.accepted:
            self._end(execution, Ending.REJECTED, f"{server.name} refused it")
            return
        self._request_result(execution, server)
        if execution.cancel_requests:
            # The first request may have overtaken the goal.
            request = CancelGoal.Request(goal_info=GoalInfo(goal_id=execution.goal_id))
            self._call(execution, server.cancels, request)
        self._tell(StepAccepted(execution.id))

    def _on_feedback(self, message: Any) -> None:
        if execution := self._executions.get(bytes(message.goal_id.uuid)):
            text = message.feedback.message[:_LONGEST_MESSAGE]
            self._tell(StepProgressed(execution.id, message.feedback.progress, text))

    def _on_result(self, server: _Server, execution: _Execution, response: Any) -> None:
        if ending := _ENDINGS.get(response.status):
            self._end(execution, ending, response.result.message[:_LONGEST_MESSAGE])
        elif not execution.cancel_requests:
            self._lose(execution)
        elif not self._has_dispatched:
            # It is the previous process's, and a person has to resume in any case.
            execution.servers = tuple(other for other in execution.servers if other is not server)
            if not execution.servers:
                self._end(execution, Ending.CANCELLED, "no skill server knows it")

    def _lose(self, execution: _Execution) -> None:
        if not execution.lost:
            execution.lost = True
            self._tell(SkillLost(execution.id))

    def _end(self, execution: _Execution, ending: Ending, message: str) -> None:
        self._forget(execution)
        self._tell(StepEnded(execution.id, ending, message))

    def _forget(self, execution: _Execution) -> None:
        del self._executions[_uuid_of(execution.id)]
        for client, future in execution.calls:
            if not future.done():
                client.remove_pending_request(future)
