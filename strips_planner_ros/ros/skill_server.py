"""The node that skills are written on: it serves ``perform``, one function for each action.

    server = SkillServer("base_skills")

    @server.skill("go-to")
    def go_to(execution, place):
        try:
            while not near(place):
                steer_towards(place)
                execution.report(share_covered(place))
                yield
        finally:
            brake()

A skill succeeds by returning and fails by raising ``SkillError``. A generator runs on the
executor, one step a tick. When it must halt, its ``yield`` raises ``Halt``; it may go on yielding
until the robot stands still. A plain function runs on a thread of its own, and gets ``Halt`` from
``execution.sleep``. Either way the result is sent only when the skill has ended.
"""

import inspect
import time
import traceback
from collections import OrderedDict
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from threading import Event, Thread
from typing import Any, TypeAlias, TypeVar

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.validate_full_topic_name import validate_full_topic_name

from strips_planner_ros.action import Perform
from strips_planner_ros.msg import Heartbeat
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.process import STEADY_CLOCK

Steps: TypeAlias = Generator[None, None, str | None]
Skill = TypeVar("Skill", bound=Callable[..., object])

_REMEMBERED_IDS = 100_000
_MOST_PLANNERS = 16
_SUPERVISION_PERIOD = 0.05
_FEEDBACK_PERIOD = 0.1
_RESULTS_KEPT_SECONDS = 120


class SkillError(Exception):
    """The skill cannot do its action. The message goes to the planner."""


class Halt(BaseException):
    """The skill must stop moving and end. ``except Exception`` does not swallow it."""


class Execution:
    """One run of a skill, and the skill's first argument."""

    def __init__(self, handle: ServerGoalHandle) -> None:
        self.id: str = handle.request.execution_id
        self.action: str = handle.request.action.lower()
        self.arguments: tuple[str, ...] = tuple(name.lower() for name in handle.request.arguments)
        self.duration: float = handle.request.duration
        self._halt_requested = Event()
        self._minds_halts = False
        self._handle = handle
        self._next_feedback = 0.0

    @property
    def halt_requested(self) -> Event:
        """A plain function that watches this may end early, so it cannot succeed after a halt."""
        self._minds_halts = True
        return self._halt_requested

    def report(self, progress: float = 0.0, message: str = "") -> None:
        """Send feedback, at most ten times a second. ``progress`` runs from 0 to 1."""
        if (now := time.monotonic()) >= self._next_feedback:
            self._next_feedback = now + _FEEDBACK_PERIOD
            feedback = Perform.Feedback(progress=float(progress), message=message)
            self._handle.publish_feedback(feedback)

    def sleep(self, seconds: float) -> None:
        """In a plain function: wait, but raise ``Halt`` as soon as the skill must end."""
        if self._halt_requested.wait(seconds):
            self._minds_halts = True
            raise Halt


@dataclass
class _Run:
    handle: ServerGoalHandle
    execution: Execution
    vouched_for: float
    steps: Steps | None = None
    halt_reason: str = ""


class SkillServer(Node):
    """Generators advance every ``period`` seconds of the node's clock; if None, on each ``tick``.

    An execution starts only once its planner's heartbeat names it, and halts when that ends.
    """

    def __init__(self, name: str, *, period: float | None = 0.05, **options: Any) -> None:
        super().__init__(name, **options)
        self._skills: dict[str, Callable[..., Any]] = {}
        self._runs: dict[str, _Run] = {}
        self._used_ids: OrderedDict[str, None] = OrderedDict()
        self._heartbeats: dict[str, tuple[float, list[str]]] = {}
        self._last_supervision = time.monotonic()
        self._closing = False
        self._server: ActionServer | None = None
        self.create_timer(_SUPERVISION_PERIOD, self._supervise, clock=STEADY_CLOCK)
        if period is not None:
            self.create_timer(period, self.tick)

    def _serve(self) -> ActionServer:
        """Not before there is a skill: a server without any would refuse another's steps."""
        return ActionServer(
            self,
            Perform,
            "perform",
            lambda _: Perform.Result(),
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            result_timeout=_RESULTS_KEPT_SECONDS,
        )

    def skill(self, action: str) -> Callable[[Skill], Skill]:
        """Register ``function(execution, *arguments)`` as the way to carry out ``action``."""

        def register(function: Skill) -> Skill:
            self._skills[action.lower()] = function
            self._server = self._server or self._serve()
            return function

        return register

    def tick(self) -> None:
        for run in list(self._runs.values()):
            if run.steps is not None:
                self._advance(run, run.steps.__next__)

    def halt(self) -> None:
        self._closing = True
        for run in list(self._runs.values()):
            self._halt(run, "the skill server is shutting down")

    def has_halted(self) -> bool:
        return not self._runs

    def _on_goal(self, goal: Perform.Goal) -> GoalResponse:
        if refusal := self._refusal(goal):
            self.get_logger().warning(f"Refused {goal.action!r}: {refusal}")
            return GoalResponse.REJECT
        self._used_ids[goal.execution_id] = None
        if len(self._used_ids) > _REMEMBERED_IDS:
            self._used_ids.popitem(last=False)
        return GoalResponse.ACCEPT

    def _refusal(self, goal: Perform.Goal) -> str:
        if self._closing:
            return "the skill server is shutting down"
        if goal.action.lower() not in self._skills:
            return "there is no such skill here"
        if not goal.execution_id:
            return "it has no execution id"
        if goal.execution_id in self._used_ids:
            return f"execution {goal.execution_id!r} has been here before"
        if goal.heartbeat_topic and goal.heartbeat_topic not in self._heartbeats:
            return self._listen_to(goal.heartbeat_topic)
        return ""

    def _listen_to(self, topic: str) -> str:
        if len(self._heartbeats) >= _MOST_PLANNERS:
            return f"this server follows {_MOST_PLANNERS} planners already"
        try:
            validate_full_topic_name(topic)
        except InvalidTopicNameException:
            return f"{topic!r} is not the full name of a topic"
        self.create_subscription(Heartbeat, topic, partial(self._on_beat, topic), qos.HEARTBEAT)
        self._heartbeats[topic] = (0.0, [])
        return ""

    def _on_accepted(self, handle: ServerGoalHandle) -> None:
        goal, now = handle.request, time.monotonic()
        run = self._runs[goal.execution_id] = _Run(handle, Execution(handle), now)
        heard, named = self._heartbeats.get(goal.heartbeat_topic, (0.0, []))
        vouched_for = goal.execution_id in named and now - heard < goal.heartbeat_timeout
        if vouched_for or not goal.heartbeat_topic:
            self._start(run)

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if run := self._runs.get(handle.request.execution_id):
            # rclpy marks the goal as cancelling only when this callback has returned.
            self.executor.create_task(self._halt, run, "cancelled")
        return CancelResponse.ACCEPT

    def _on_beat(self, topic: str, heartbeat: Heartbeat) -> None:
        now = time.monotonic()
        self._heartbeats[topic] = (now, heartbeat.execution_ids)
        for run in list(self._runs.values()):
            if run.handle.request.heartbeat_topic != topic:
                continue
            if run.execution.id in heartbeat.execution_ids:
                run.vouched_for = now
                if run.steps is None:
                    self._start(run)
            elif run.steps is not None:
                self._halt(run, "the planner no longer supervises this execution")

    def _supervise(self) -> None:
        # Judged as of the previous round: after a stall here, heartbeats are still in the queue.
        then, self._last_supervision = self._last_supervision, time.monotonic()
        for run in list(self._runs.values()):
            goal = run.handle.request
            if run.halt_reason and run.steps is not None:
                # Simulated time may have stopped, and ticks with it.
                self._advance(run, run.steps.__next__)
            elif goal.heartbeat_topic and not then - run.vouched_for < goal.heartbeat_timeout:
                self._halt(run, "the planner's heartbeat lapsed")

    def _start(self, run: _Run) -> None:
        if run.handle.is_cancel_requested:
            return
        run.steps = _steps_of(self._skills[run.execution.action], run.execution)
        self._advance(run, run.steps.__next__)

    def _halt(self, run: _Run, reason: str) -> None:
        if run.halt_reason or run.execution.id not in self._runs:
            return
        run.halt_reason = reason
        run.execution._halt_requested.set()
        if run.steps is None:
            self._finish(run, succeeded=False, message=reason)
        else:
            self._advance(run, partial(run.steps.throw, Halt(reason)))

    def _advance(self, run: _Run, resume: Callable[[], None]) -> None:
        try:
            resume()
        except StopIteration as end:
            # A plain function that never heard of the halt has done all its work.
            is_plain = not inspect.isgeneratorfunction(self._skills[run.execution.action])
            is_done = not run.halt_reason or (is_plain and not run.execution._minds_halts)
            message = str(end.value or "") if is_done else run.halt_reason
            self._finish(run, succeeded=is_done, message=message)
        except Halt:
            self._finish(run, succeeded=False, message=run.halt_reason)
        except SkillError as error:
            self._finish(run, succeeded=False, message=str(error))
        except Exception as error:
            self.get_logger().error(f"{run.execution.action} failed:\n{traceback.format_exc()}")
            self._finish(run, succeeded=False, message=f"{type(error).__name__}: {error}")

    def _finish(self, run: _Run, succeeded: bool, message: str) -> None:
        def conclude(handle: ServerGoalHandle) -> Perform.Result:
            if succeeded:
                handle.succeed()
            elif handle.is_cancel_requested:
                handle.canceled()
            else:
                handle.abort()
            return Perform.Result(message=message)

        del self._runs[run.execution.id]
        run.handle.execute(conclude)


def _steps_of(skill: Callable[..., Any], execution: Execution) -> Steps:
    call = partial(skill, execution, *execution.arguments)
    steps: Steps = call() if inspect.isgeneratorfunction(skill) else _on_thread(call)
    return (yield from steps)


def _on_thread(function: Callable[[], str | None]) -> Steps:
    """Steps that last as long as the function does, even when they are told to halt."""
    outcome: Future[str | None] = Future()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    while not outcome.done():
        try:
            yield
        except Halt:
            continue
    return outcome.result()
