"""Feeds events to the pure executive, and carries out the commands that come back."""

import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from threading import Event as Flag

from rclpy.node import Node
from rclpy.task import Future

from strips_planner_ros.execution.commands import (
    CancelPlanning,
    CancelStep,
    Command,
    Dispatch,
    GoalEnded,
    LearnPlan,
    PlanAdopted,
    RequestPlan,
)
from strips_planner_ros.execution.events import ClockSet, Event, Restarted, Stopped, Tick
from strips_planner_ros.execution.journal_format import Entry
from strips_planner_ros.execution.replanner import Replanner
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.execution.views import Health
from strips_planner_ros.ros.alarm import Alarm
from strips_planner_ros.ros.announcer import Announcer
from strips_planner_ros.ros.inbox import Inbox
from strips_planner_ros.ros.parameters import NodeSettings
from strips_planner_ros.ros.process import STEADY_CLOCK
from strips_planner_ros.ros.recorder import Recorder
from strips_planner_ros.ros.skill_client import SkillClient
from strips_planner_ros.ros.worker import Mailbox, UnavailableError, Worker

_ROUND_PERIOD = 0.1


class Driver:
    """Lives from configuration to clean-up. ``on_commands`` hears of each that was carried out."""

    def __init__(
        self,
        node: Node,
        recorder: Recorder,
        node_settings: NodeSettings,
        settings: Settings,
        worker: Worker,
        mailbox: Mailbox,
        inbox: Inbox,
        announcer: Announcer,
        on_commands: Callable[[Sequence[Command]], None],
    ) -> None:
        self.executive = recorder.executive
        self.problem = recorder.problem
        self.replanner = Replanner(settings)
        if recorder.macros:
            self.replanner.macros.load(recorder.macros)
        self._node = node
        self._recorder = recorder
        self._worker = worker
        self._mailbox = mailbox
        self._inbox = inbox
        self._announcer = announcer
        self._on_commands = on_commands
        self._searches: dict[int, Flag] = {}
        self._told: deque[Event] = deque()
        self._unannounced: list[Command] = []
        self._stepping = self._closed = False
        self._skills = SkillClient(node, node_settings, self.executive.robots(), self._tell_in_turn)
        self._alarm = Alarm(node, self._tick_if_due)
        self._last_step = self._alarm.now()
        self._rounds = node.create_timer(_ROUND_PERIOD, self._do_rounds, clock=STEADY_CLOCK)

    @property
    def journal_fault(self) -> str:
        return self._recorder.fault

    def start(self) -> None:
        if self._recorder.recovery.state is not None:
            self.tell(Restarted())
        elif self._recorder.recovery.damaged:
            self.tell(Stopped("the journal was damaged, so the last world and goal are lost"))
        self._announcer.show_plan(self.executive.plan_view())
        self._announcer.show_world(self.executive)

    def tell(self, event: Event) -> None:
        """Events that arise while commands are carried out wait their turn."""
        self._told.append(event)
        self._take_turns()

    def commit(self, event: Event) -> Awaitable[list[Command]]:
        """Act on the event at once. The commands can be awaited, for when it is on disk."""
        if self.journal_fault:
            raise UnavailableError(self.journal_fault)
        on_disk = Future()
        commands = self._step(event, on_disk)
        self._take_turns()

        async def written() -> list[Command]:
            if fault := await on_disk:
                raise UnavailableError(f"it is in force, but would not outlive a restart: {fault}")
            return commands

        return written()

    def announce(self, commands: Sequence[Command] = ()) -> None:
        commands, self._unannounced = [*self._unannounced, *commands], []
        if commands:
            plan = self.executive.plan_view()
            self._announcer.show_statuses(plan)
            self._announcer.show_events(commands, plan)
            self._on_commands(commands)

    def health(self) -> list[Health]:
        return [*self.executive.health(), self._skills.health(), self._recorder.health()]

    def close(self) -> None:
        self._closed = True
        for search in self._searches.values():
            search.set()
        self.announce()
        self._announcer.write_log()
        self._node.destroy_timer(self._rounds)
        self._alarm.close()
        self._skills.close()
        self._recorder.close()

    def _tell_in_turn(self, event: Event) -> None:
        """What may lead to a dispatch comes after the observations that arrived before it."""
        self._inbox.then(partial(self.tell, event))

    def _take_turns(self) -> None:
        while self._told and not self._stepping and not self._closed:
            self._step(self._told.popleft())

    def _step(self, event: Event, on_disk: Future | None = None) -> list[Command]:
        then, now = self._last_step, self._alarm.now()
        self._last_step = now
        if self._alarm.has_leapt(then, now):
            self._alarm.clear()
            self._step(ClockSet())
            return self._step(event, on_disk)
        self._stepping = True
        try:
            commands = self.executive.step(event, now)
            for command in commands:
                self._carry_out(command)
        except Exception:
            self._stop_after_crash(event)
            raise
        finally:
            self._stepping = False

        kinds = set(map(type, commands))
        must_sync = on_disk or kinds & {Dispatch, GoalEnded} or isinstance(event, Stopped)
        receipt = partial(self._on_disk, commands, on_disk) if must_sync else None
        self._recorder.record(Entry(now, event, tuple(commands)), receipt)
        if kinds & {PlanAdopted, GoalEnded}:
            self._announcer.show_plan(self.executive.plan_view())
        # The news waits while a dispatch or a plan is on its way, so as not to slow it.
        self._unannounced += commands
        if not kinds & {Dispatch, RequestPlan}:
            self.announce()
        self._alarm.set(self.executive.next_deadline(), now)
        return commands

    def _carry_out(self, command: Command) -> None:
        match command:
            case CancelStep():
                self._skills.cancel(command.execution_id)
            case Dispatch():
                self._skills.prepare(command)
            case RequestPlan():
                self._searches[command.request_id] = self._worker.do(partial(self._plan, command))
            case CancelPlanning() if command.request_id in self._searches:
                self._searches[command.request_id].set()
            case LearnPlan():
                self._worker.do(partial(self._learn, command), interrupt=False)

    def _plan(self, request: RequestPlan, cancel: Flag) -> None:
        self._mailbox.post(self._on_planned, request, self.replanner.answer(request, cancel))

    def _learn(self, command: LearnPlan, _cancel: Flag) -> None:
        self.replanner.learn(command)
        self._recorder.macros = self.replanner.macros.dump()

    def _on_planned(self, request: RequestPlan, answer: Event) -> None:
        del self._searches[request.request_id]
        self._tell_in_turn(answer)

    def _on_disk(self, commands: list[Command], waiter: Future | None, fault: str) -> None:
        if waiter:
            waiter.set_result(fault)
        if self._closed:
            return
        dispatches = [command for command in commands if isinstance(command, Dispatch)]
        if not fault:
            for dispatch in dispatches:
                self._skills.release(dispatch.execution_id)
        elif dispatches:
            self.tell(Stopped(fault))
        self.announce()

    def _stop_after_crash(self, event: Event) -> None:
        """The executive may be half changed: halt the robot, and journal the state as it is."""
        self._node.get_logger().fatal(f"The executive failed:\n{traceback.format_exc()}")
        self._recorder.checkpoint()
        if isinstance(event, Stopped):
            self._skills.cancel_all()
        else:
            self._told.appendleft(Stopped(f"an internal error on {type(event).__name__}"))
        self._mailbox.post(self._take_turns)

    def _tick_if_due(self) -> None:
        now, deadline = self._alarm.now(), self.executive.next_deadline()
        jumped_back = now.ros < self._last_step.ros
        if jumped_back:
            self._alarm.clear()
        if jumped_back or now.ros >= deadline.ros or now.steady >= deadline.steady:
            self.tell(Tick())
        else:
            self._alarm.set(deadline, now)

    def _do_rounds(self) -> None:
        self._skills.poll()
        self._tick_if_due()
        self._recorder.maintain()
        self.announce()
        self._announcer.write_log()
        self._announcer.show_statuses(self.executive.plan_view())
        self._announcer.show_world(self.executive)
