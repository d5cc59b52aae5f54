"""The topics that show what the executive does: the plan, the world, events and diagnostics."""

import time
from collections import deque
from collections.abc import Iterable, Mapping
from threading import Event

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node

from strips_planner_ros import msg
from strips_planner_ros.execution.commands import Command
from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.execution.views import Health, PlanView
from strips_planner_ros.model.formulas import Parameter, written
from strips_planner_ros.pddl.report import harmless
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.conversions import event_msg, status_code, status_msg, step_msg
from strips_planner_ros.ros.worker import Worker

_LOG_LINES_AT_ONCE = 20
_TROUBLE = ("divergence", "failure", "refused", "sensor")
_REFUSAL_LOG_PERIOD = 2.0
# Writing out a large world takes a while, and may have only this share of the time.
_WORLD_SHARE = 0.05
_MOST_SORTED = 5000
# Each status of a short plan is shown. A longer plan's may have only this share of the time.
_STEPS_OF_A_SHORT_PLAN = 100
_PLAN_SHARE = 0.05


class Announcer:
    def __init__(self, node: Node, scribe: Worker) -> None:
        self.latest_news = ""
        self._node = node
        self._scribe = scribe
        self._plans = node.create_publisher(msg.Plan, "~/current_plan", qos.LATCHED)
        self._worlds = node.create_publisher(msg.World, "~/world", qos.LATCHED)
        self._events = node.create_publisher(msg.Event, "~/events", qos.EVENTS)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._shown_plan: PlanView | None = None
        self._step_messages: list[msg.PlanStep] = []
        self._shown_world: tuple[Executive, int] | None = None
        self._next_world = self._next_statuses = 0.0
        self._unlogged: deque[msg.Event] = deque(maxlen=_LOG_LINES_AT_ONCE)
        self._next_refusal_log = 0.0

    def show_statuses(self, plan: PlanView) -> None:
        if len(plan.steps) <= _STEPS_OF_A_SHORT_PLAN or time.monotonic() >= self._next_statuses:
            self.show_plan(plan)

    def show_plan(self, plan: PlanView) -> None:
        if plan == self._shown_plan:
            return
        started = time.thread_time()
        if not self._shown_plan or plan.steps != self._shown_plan.steps:
            self._step_messages = list(map(step_msg, plan.steps))
        self._shown_plan = plan
        for step, status, execution_id in zip(
            self._step_messages, plan.statuses, plan.execution_ids, strict=True
        ):
            step.status, step.execution_id = status_code(status), execution_id
        self._plans.publish(
            msg.Plan(
                stamp=self._node.get_clock().now().to_msg(),
                goal=plan.goal,
                revision=plan.revision,
                steps=self._step_messages,
                cost=float(plan.cost or 0.0),
            )
        )
        self._next_statuses = time.monotonic() + (time.thread_time() - started) / _PLAN_SHARE

    def show_events(self, commands: Iterable[Command], plan: PlanView) -> None:
        stamp = self._node.get_clock().now().to_msg()
        for command in commands:
            if event := event_msg(command, plan):
                event.stamp = stamp
                self._events.publish(event)
                if event.kind != "refused":
                    self.latest_news = event.message
                elif time.monotonic() < self._next_refusal_log:
                    continue
                else:
                    self._next_refusal_log = time.monotonic() + _REFUSAL_LOG_PERIOD
                self._unlogged.append(event)

    def write_log(self) -> None:
        """rclpy's logger inspects the stack for each line, too slowly for the way to a dispatch."""
        while self._unlogged:
            event = self._unlogged.popleft()
            line = harmless(f"{event.kind}: {event.message}")
            if event.kind in _TROUBLE:
                self._node.get_logger().warning(line)
            else:
                self._node.get_logger().info(line)

    def show_world(self, executive: Executive) -> None:
        world = executive.world
        if self._shown_world == (executive, world.revision) or time.monotonic() < self._next_world:
            return
        self._shown_world, self._next_world = (executive, world.revision), float("inf")
        stamp = self._node.get_clock().now().to_msg()
        objects, values = dict(world.objects), dict(world.values)
        facts, unknown, domain = tuple(world.facts), tuple(world.unknown()), world.signature.domain

        def write_out(_cancel: Event) -> None:
            started = time.thread_time()
            try:
                self._worlds.publish(
                    msg.World(
                        stamp=stamp,
                        predicates=[*domain.predicates, *domain.functions],
                        objects=_declarations(objects),
                        facts=_texts(facts),
                        values=_texts(written("=", *pair) for pair in values.items()),
                        unknown=_texts(unknown),
                    )
                )
            finally:
                self._next_world = time.monotonic() + (time.thread_time() - started) / _WORLD_SHARE

        self._scribe.do(write_out, interrupt=False)

    def show_health(self, entries: Iterable[Health]) -> None:
        name = self._node.get_fully_qualified_name()
        array = DiagnosticArray(status=[status_msg(name, health) for health in entries])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(array)


def _texts(things: Iterable[object]) -> list[str]:
    """Sorting holds the interpreter, so it is done only for as many as a person might read."""
    texts = [str(thing) for thing in things]
    return sorted(texts) if len(texts) <= _MOST_SORTED else texts


def _declarations(objects: Mapping[str, tuple[str, ...]]) -> list[str]:
    return _texts(Parameter(name, (kind,)) for name, kinds in objects.items() for kind in kinds)
