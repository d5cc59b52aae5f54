"""Steps of a skill that call another node. Each ends only when that node has said so."""

import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node

from strips_planner_ros.ros.skill_server import Halt, SkillError, Steps

#: Steady seconds for a server to appear, and between requests to cancel.
DISCOVERY_TIME, _CANCEL_PERIOD = 5.0, 0.5


def seconds_now(node: Node) -> float:
    return float(node.get_clock().now().nanoseconds) / 1e9


def found(is_ready: Callable[[], object], name: str) -> Steps:
    deadline = time.monotonic() + DISCOVERY_TIME
    while not is_ready():
        if time.monotonic() > deadline:
            raise SkillError(f"nothing serves {name}")
        yield
    return None


def supervised(
    node: Node,
    name: str,
    timeout: float,
    is_over: Callable[[], object],
    cancel: Callable[[], object],
) -> Steps:
    """After a halt or the time-out it cancels, and still waits: a result vouches for a halt."""
    deadline = seconds_now(node) + timeout
    try:
        while not is_over():
            if seconds_now(node) > deadline:
                raise SkillError(f"{name} took more than {timeout:g} s")
            yield
    except (Halt, SkillError):
        yield from cancelled(is_over, cancel)
        raise
    return None


def cancelled(
    is_over: Callable[[], object], cancel: Callable[[], object] = lambda: None
) -> Generator[None, None, None]:
    """Cancels until it is over. No further halt cuts that wait short."""
    due = 0.0
    while not is_over():
        if time.monotonic() >= due:
            due = time.monotonic() + _CANCEL_PERIOD
            cancel()
        with suppress(Halt):
            yield


class Goal:
    """One goal at an action server. ``response`` is None if it was rejected."""

    def __init__(self, client: ActionClient, goal: Any) -> None:
        self._answer = client.send_goal_async(goal)
        self._ending: Any = None
        self._cancel: Any = None
        self._is_unwanted = False

    def is_over(self) -> bool:
        if self._ending is None and self._answer.done():
            if not self._answer.result().accepted:
                return True
            self._ending = self._answer.result().get_result_async()
            if self._is_unwanted:
                self.cancel()
        return self._ending is not None and bool(self._ending.done())

    @property
    def response(self) -> Any:
        return self._ending and self._ending.result()

    def cancel(self) -> None:
        """A goal that is not accepted yet cannot be cancelled, so it is as soon as it is."""
        self._is_unwanted = True
        if self._ending is not None and (self._cancel is None or self._cancel.done()):
            self._cancel = self._answer.result().cancel_goal_async()
