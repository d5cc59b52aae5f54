"""The planner node as one object, for other programs."""

import os
import time
from collections.abc import Callable
from threading import Event, Thread
from typing import Any, Self

import rclpy
from lifecycle_msgs.srv import GetState
from rclpy.action import ActionClient
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from std_srvs.srv import Trigger

from strips_planner_ros.action import Achieve
from strips_planner_ros.model.errors import PlannerError
from strips_planner_ros.srv import Explain, GetPlan, Query, UpdateWorld

_SERVICES = {"update_world": UpdateWorld, "query": Query, "plan": GetPlan, "explain": Explain}
_SERVICES |= dict.fromkeys(("pause", "resume", "cancel"), Trigger)
_POLL = 0.05
_GREETING_PATIENCE = 0.5


class PlannerClient:
    """It has a context and a thread of its own, so its methods may be called from any callback.

    It gives up when the planner has been absent for ``patience`` seconds.
    """

    def __init__(self, planner: str = "strips_planner", patience: float = 10.0) -> None:
        self.planner, self._patience = planner, patience
        self._context = Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = Node(f"planner_client_{os.getpid()}", context=self._context)
        self._services = {
            name: self.node.create_client(kind, f"{planner}/{name}")
            for name, kind in _SERVICES.items()
        }
        self._goals = ActionClient(self.node, Achieve, f"{planner}/achieve")
        self._greetings = self.node.create_client(GetState, f"{planner}/get_state")
        self._has_met = False
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._is_closed = False
        self._thread = Thread(target=self._spin, name="planner client", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closed = True
        self._thread.join()
        self._executor.shutdown()
        self._goals.destroy()
        self.node.destroy_node()
        self._context.shutdown()

    def tell(self, *facts: str, objects: tuple[str, ...] = ()) -> None:
        """State facts such as ``"(not (open door1))"``, and objects such as ``"box4 - box"``."""
        self._checked(self._call("update_world", facts=facts, objects=objects))

    def holds(self, formula: str) -> bool | None:
        """None if that is unknown."""
        answer = self._checked(self._call("query", formula=formula))
        return None if answer.unknown else bool(answer.holds)

    def ask(self, formula: str) -> list[dict[str, str]]:
        """Each binding of the free variables for which the formula is believed."""
        answer = self._checked(self._call("query", formula=formula, limit=2**32 - 1))
        rows = answer.answers if answer.variables else [""] * answer.holds
        return [dict(zip(answer.variables, row.split(), strict=True)) for row in rows]

    def plan(self, goal: str, **options: Any) -> GetPlan.Response:
        """Moves nothing. ``options`` are fields of ``GetPlan``. The response has ``success``."""
        return self._call("plan", goal=goal, **options)

    def explain(self, goal: str = "") -> Explain.Response:
        return self._checked(self._call("explain", goal=goal))

    def achieve(
        self,
        goal: str,
        on_feedback: Callable[[Achieve.Feedback], None] | None = None,
        **options: Any,
    ) -> Achieve.Result:
        """Wait for the goal's result. ``on_feedback`` runs on the client's thread.

        Whatever interrupts the wait, such as Ctrl-C, cancels the goal.
        """
        is_present = self._goals.server_is_ready
        self._meet(is_present)
        follow = on_feedback and (lambda message: on_feedback(message.feedback))
        sent = self._goals.send_goal_async(Achieve.Goal(goal=goal, **options), follow)
        try:
            return self._wait(self._wait(sent, is_present).get_result_async(), is_present).result
        except BaseException:
            if is_present():
                self._wait(self._wait(sent, is_present).cancel_goal_async(), is_present)
            raise

    def cancel(self) -> None:
        self._call("cancel")

    def pause(self) -> None:
        self._checked(self._call("pause"))

    def resume(self) -> None:
        self._checked(self._call("resume"))

    def _spin(self) -> None:
        while not self._is_closed:
            self._executor.spin_once(_POLL)

    def _call(self, name: str, **fields: Any) -> Any:
        client = self._services[name]
        self._meet(client.service_is_ready)
        request = client.srv_type.Request(**fields)
        return self._wait(client.call_async(request), client.service_is_ready)

    def _meet(self, is_present: Callable[[], bool]) -> None:
        """A request is lost if the server has yet to discover the client. It discovers them in
        the order of their making, so an answer to the last one vouches for all.
        """
        self._wait(None, is_present)
        while not self._has_met:
            self._wait(None, self._greetings.service_is_ready)
            answered, greeting = Event(), self._greetings.call_async(GetState.Request())
            greeting.add_done_callback(lambda _, answered=answered: answered.set())
            self._has_met = answered.wait(_GREETING_PATIENCE) or greeting.done()

    def _wait(self, future: Future | None, is_present: Callable[[], bool]) -> Any:
        """For the future, or without one for the planner to be there."""
        done, last_seen = Event(), time.monotonic()
        if future is not None:
            future.add_done_callback(lambda _: done.set())
        while not (is_present() if future is None else future.done()):
            if is_present():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen <= self._patience:
                self._has_met = False
            else:
                raise PlannerError(f"the node '{self.planner}' does not answer: is it running?")
            done.wait(_POLL)
        return future and future.result()

    @staticmethod
    def _checked(response: Any) -> Any:
        if not response.success:
            raise PlannerError(getattr(response, "reason", None) or response.message)
        return response
