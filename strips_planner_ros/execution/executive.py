"""The executive: a step function from events to commands, with time as an input.

It reads no clock and starts no thread, so the same events at the same times always lead to the
same commands.
"""

import math
from dataclasses import replace
from typing import Any, assert_never

from strips_planner_ros.execution import checkpoint, intake
from strips_planner_ros.execution.acting import Actor
from strips_planner_ros.execution.clock import NEVER, Clock
from strips_planner_ros.execution.commands import (
    Command,
    GoalEnded,
    Notice,
    Refused,
    Result,
    StepStatus,
    Topic,
)
from strips_planner_ros.execution.context import Context, Timetable
from strips_planner_ros.execution.desk import Desk, Hold, Ledger
from strips_planner_ros.execution.dispatcher import Dispatcher
from strips_planner_ros.execution.evaluator import Evaluator
from strips_planner_ros.execution.events import (
    ClockSet,
    Deactivated,
    Event,
    GoalCancelled,
    GoalRequested,
    Now,
    Observed,
    Paused,
    PlanningEnded,
    Restarted,
    Resumed,
    RobotChanged,
    SkillLost,
    StepAccepted,
    StepEnded,
    StepProgressed,
    Stopped,
    Tick,
    Updated,
)
from strips_planner_ros.execution.executions import Cause
from strips_planner_ros.execution.foresight import Foresight
from strips_planner_ros.execution.health import health
from strips_planner_ros.execution.history import History
from strips_planner_ros.execution.mission import Mission, read_goal, require_tractable
from strips_planner_ros.execution.monitor import Monitor
from strips_planner_ros.execution.projection import as_changes
from strips_planner_ros.execution.query import answer
from strips_planner_ros.execution.reading import ObservationReader, explained
from strips_planner_ros.execution.recovery import Recovery
from strips_planner_ros.execution.runner import Runner
from strips_planner_ros.execution.sensing import Hearsay, Sensing
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.execution.situation import Situation
from strips_planner_ros.execution.table import Part
from strips_planner_ros.execution.usage import Usage
from strips_planner_ros.execution.views import Answer, Health, Phase, PlanView
from strips_planner_ros.execution.world import Belief, World
from strips_planner_ros.model.errors import Diagnostic, ModelError, refusal
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.model.problem import Problem

# Seconds between checks that a plan with deadlines is not running too late.
_REVIEW_INTERVAL = 0.5


class Executive:
    """``saved`` is a ``snapshot`` of an executive with the same problem.

    Raises ``ModelError`` if the settings name what the domain lacks.
    """

    def __init__(
        self,
        problem: Problem,
        settings: Settings | None = None,
        saved: dict[str, Any] | None = None,
    ) -> None:
        self.settings = settings = settings or Settings()
        self._loaded = problem
        self.world = world = _empty_world(problem, settings)
        state = checkpoint.load(saved, world) if saved else _begin(problem, settings, world)
        domain = world.signature.domain
        sensing = Sensing(world, state.clock, settings, state.hearsay)
        sensing.lifetimes = intake.lifetimes(settings, domain)
        sensing.unsensed = frozenset(intake.configured(settings, "unsensed", domain))
        for name in sensing.unsensed:
            world.sensed.pop(name, None)
        parts = sensing, state.timetable, Usage(domain), Actor(domain), Evaluator.of_world(world)
        self._context = context = Context(settings, state.clock, world, *parts)
        self._state, self._ledger = state, state.ledger
        self._reader = ObservationReader(world)
        self._runner = runner = Runner(context, state.executions)
        self._desk = desk = Desk(context, runner, state.ledger)
        self._foresight = foresight = Foresight(context, runner, state.absent)
        self._recovery = recovery = Recovery(context, runner, desk, foresight)
        self._monitor = Monitor(context, runner, desk, foresight, recovery)
        self._dispatcher = Dispatcher(context, runner, desk, foresight, recovery)
        if state.ledger.mission:
            state.ledger.mission.index(context.usage)

    def snapshot(self) -> dict[str, Any]:
        return checkpoint.save(self._state, self.world)

    def step(self, event: Event, now: Now) -> list[Command]:
        context = self._context
        context.commands = []
        self._pass_time(now, event)
        try:
            self._handle(event)
        except ModelError as error:
            self._ledger.refusals += 1
            self._ledger.last_refusal = str(error)
            context.commands.append(Refused(explained(error)))
        self._settle()
        return context.commands

    def _pass_time(self, now: Now, event: Event) -> None:
        context, timetable = self._context, self._context.timetable
        if context.clock.advance(now, has_leapt=isinstance(event, ClockSet)):
            context.sensing.forget_stamps()
            context.notify(Topic.CLOCK, f"ROS time jumped back to {now.ros:.3f}")
        if isinstance(event, Restarted):
            return
        for source in context.sensing.tick():
            message = f"the source '{source}' is silent, so what it reported is unknown"
            context.commands.append(Notice(Topic.SENSOR, message, source=source))
        while context.clock.passed(timetable.due):
            changes = as_changes(timetable.changes[timetable.next].change)
            for key, value in context.evaluator.outcome(changes).items():
                if key[0] not in self.world.sensed and all(o in self.world.objects for o in key[1]):
                    context.sensing.state(key, value, "a timed change")
            if (mission := self._ledger.mission) and mission.agenda:
                mission.is_suspect = True
                for place, row in enumerate(mission.agenda.table.rows):
                    if row.slot[:2] == (timetable.next, Part.TIMED):
                        mission.agenda.mark(place)
            timetable.next += 1

    def _handle(self, event: Event) -> None:
        mission, runner = self._ledger.mission, self._runner
        match event:
            case Observed():
                intake.observe(self._context, runner, self._reader, event)
            case StepEnded():
                runner.end(event, self._needed_of(event.execution_id))
            case StepAccepted() | StepProgressed():
                runner.hear_from(event.execution_id, is_feedback=isinstance(event, StepProgressed))
            case Tick():
                pass
            case ClockSet():
                self._context.notify(Topic.CLOCK, "the system's clock was put forward")
            case Updated():
                intake.update(self._context, event)
            case PlanningEnded():
                if mission and mission.search and mission.search.request_id == event.request_id:
                    self._absorb()
                    if self._ledger.mission is mission and mission.search:
                        self._recovery.take(mission, mission.search, event)
            case GoalRequested():
                self._take_goal(event)
            case GoalCancelled():
                if mission and mission.request.goal_id == event.goal_id:
                    self._desk.close(Result.CANCELLED, "the goal was cancelled")
            case SkillLost():
                if execution := runner.executions.get(event.execution_id):
                    runner.cancel(execution, Cause.TIMEOUT, "its skill server vanished")
            case RobotChanged():
                self._change_robot(event.robot.lower(), is_available=event.available)
            case Paused():
                if self._ledger.hold is Hold.NONE:
                    self._hold(Hold.PAUSED, "a pause was requested")
            case Stopped():
                runner.cancel_all(Cause.CONTROL, event.reason)
                if self._ledger.hold is not Hold.STOPPED:
                    self._hold(Hold.STOPPED, event.reason)
            case Resumed():
                self._resume()
            case Deactivated():
                self._desk.close(Result.DEACTIVATED, event.reason)
            case Restarted():
                self._restart()
            case _:
                assert_never(event)

    def _needed_of(self, execution_id: str) -> tuple[Atom, ...]:
        mission, execution = self._ledger.mission, self._runner.executions.get(execution_id)
        agenda = mission.agenda if mission else None
        if agenda and execution and execution.revision == self._ledger.plan.revision:
            return agenda.needed_of(execution.index)
        return ()

    def _take_goal(self, request: GoalRequested) -> None:
        """One that is not valid leaves the mission at hand alone."""
        context = self._context
        try:
            if not all(t >= 0.0 for t in (request.wait, request.time_limit, request.deadline)):
                raise refusal("a goal's times must be numbers, none negative")
            goal, constraints = read_goal(request.goal, self._loaded, self.world.signature)
            require_tractable(goal, constraints, context.evaluator.state)
        except ModelError as error:
            context.commands.append(
                GoalEnded(request.goal_id, Result.INVALID_GOAL, explained(error))
            )
            return
        self._desk.close(Result.PREEMPTED, "a new goal took its place")
        self._absorb()
        now = context.clock.elapsed
        context.timetable.start(now)
        history = History(origin=now if context.is_timed else 0.0)
        history.ground(constraints, self.world.signature, context.usage)
        mission = Mission(request, goal, constraints, history, now + (request.deadline or NEVER))
        mission.index(context.usage)
        mission.next_review, self._ledger.mission = now, mission
        context.notify(Topic.GOAL, f"the goal is {goal}")
        self._monitor.follow_history(mission, None)

    def _change_robot(self, robot: str, *, is_available: bool) -> None:
        if is_available:
            self._state.absent.pop(robot, None)
        else:
            self._state.absent[robot] = None
            for execution in self._runner.executions.values():
                if robot in execution.step.arguments:
                    self._runner.cancel(execution, Cause.CONTROL, f"{robot} has dropped out")
        self._context.notify(Topic.CONTROL, f"{robot} {'is back' if is_available else 'is out'}")
        if mission := self._ledger.mission:
            mission.is_suspect = mission.is_stirred = True

    def _hold(self, hold: Hold, reason: str) -> None:
        self._ledger.hold, self._ledger.hold_reason = hold, reason
        self._context.notify(Topic.CONTROL, f"{hold}: {reason}")

    def _resume(self) -> None:
        ledger = self._ledger
        if ledger.hold is not Hold.NONE:
            ledger.hold, ledger.hold_reason, ledger.is_restored = Hold.NONE, "", False
            self._context.notify(Topic.CONTROL, "resumed")

    def _restart(self) -> None:
        """What was running has lost its client. Its skill may still say how it ended."""
        context, ledger, runner = self._context, self._ledger, self._runner
        was_busy = bool(ledger.mission or runner.executions or ledger.closing)
        context.sensing.restart()
        for execution in tuple(runner.executions.values()):
            if execution.status is StepStatus.CONFIRMING:
                execution.due = context.clock.elapsed + self.settings.effect_timeout
                continue
            # Its deadline was on the steady clock of another process.
            execution.steady_due = NEVER
            runner.cancel(execution, Cause.RESTART, "the planner was restarted")
        if mission := ledger.mission:
            mission.search, mission.impasse, mission.rest_until_steady = None, None, 0.0
            mission.is_upset = ledger.is_restored = True
            mission.worthy_request = 0
        if ledger.hold is Hold.NONE and (was_busy or self.settings.start_paused):
            self._hold(Hold.PAUSED, "the planner was restarted")

    def _absorb(self) -> None:
        """Let steps and the mission take in all that has happened."""
        runner, monitor = self._runner, self._monitor
        while True:
            changes = self.world.take_changes()
            foreseen = [*runner.masks(), *runner.effects.written] if changes else []
            runner.effects.written.clear()
            runner.watch(changes)
            while runner.news:
                monitor.weigh_news(runner.news.pop(0))
            if changes and self._ledger.mission:
                monitor.weigh_changes(self._ledger.mission, changes, foreseen)
            if not (self.world.changes or runner.news):
                return

    def _settle(self) -> None:
        """Decide, until deciding leads to nothing new."""
        while True:
            self._absorb()
            self._desk.deliver()
            decided = len(self._context.commands)
            mission = self._ledger.mission
            was_sound = mission and mission.is_sound
            if mission:
                self._pursue(mission)
            is_same = self._ledger.mission is mission and was_sound == (
                mission and mission.is_sound
            )
            if is_same and decided == len(self._context.commands) and not self._runner.news:
                return

    def _pursue(self, mission: Mission) -> None:
        clock = self._context.clock
        if clock.passed(mission.deadline):
            reason = f"the goal was not reached within {mission.request.deadline:g} s"
            self._desk.close(Result.DEADLINE_PASSED, reason)
            return
        if clock.passed(mission.next_review):
            is_pressed = self._foresight.is_pressed(mission)
            mission.next_review = clock.elapsed + _REVIEW_INTERVAL if is_pressed else NEVER
            mission.is_suspect |= is_pressed
            self._monitor.follow_history(mission, ())
            if self._ledger.mission is not mission:
                return
        if not self._may_think():
            return
        if mission.is_suspect or mission.is_upset or mission.is_lucky:
            self._recovery.review(mission)
            if self._ledger.mission is not mission or self._runner.news:
                return
        if not mission.is_sound:
            self._recovery.adopt_nothing(mission)
        if mission.is_sound and mission.agenda:
            self._dispatcher.advance(mission, mission.agenda)
        else:
            self._recovery.seek_plan(mission)

    def _may_think(self) -> bool:
        """Where a halting step leaves things is not known, unless it was barred from the outset."""
        executions = self._runner.executions.values()
        is_clear = all(e.is_live or e.cause is Cause.OBSTRUCTED for e in executions)
        return is_clear and not self._ledger.is_restored

    def next_deadline(self) -> Now:
        """Send a ``Tick`` when either clock reaches its time. Infinite where there is none."""
        context, mission = self._context, self._ledger.mission
        clock = context.clock
        dues, steady_dues = map(
            list, zip(context.sensing.next_deadline(), self._runner.next_deadline(), strict=True)
        )
        dues.append(context.timetable.due)
        if mission:
            blocked_until = mission.blocked_since + self.settings.sensing_timeout
            times = [mission.deadline, mission.next_review, mission.wake, blocked_until]
            steady_times = [mission.rest_until_steady]
            if mission.impasse:
                times.append(mission.impasse.until)
                steady_times.append(mission.impasse.retry_steady if mission.is_stirred else NEVER)
            # One that has passed waits for some event, and a tick would not help it.
            dues += (time for time in times if not clock.passed(time))
            steady_dues += (time for time in steady_times if not clock.passed_steady(time))
        return clock.deadline(min(dues), min(steady_dues))

    @property
    def moving(self) -> bool:
        """Whether some skill has yet to say that it has halted."""
        return self._runner.is_moving

    @property
    def goal_id(self) -> str:
        return self._ledger.mission.request.goal_id if self._ledger.mission else ""

    @property
    def phase(self) -> Phase:
        ledger, mission = self._ledger, self._ledger.mission
        if ledger.hold is not Hold.NONE:
            return Phase.STOPPED if ledger.hold is Hold.STOPPED else Phase.PAUSED
        if not all(execution.is_live for execution in self._runner.executions.values()):
            return Phase.HALTING
        if mission is None:
            return Phase.IDLE
        if mission.search:
            return Phase.PLANNING
        return Phase.EXECUTING if self._runner.executions else Phase.WAITING

    def plan_view(self) -> PlanView:
        ledger = self._ledger
        statuses, execution_ids = tuple(ledger.statuses), tuple(ledger.execution_ids)
        return replace(ledger.plan, statuses=statuses, execution_ids=execution_ids)

    def robots(self) -> tuple[str, ...]:
        return self._context.robots_among(self.world.objects)

    def health(self) -> tuple[Health, ...]:
        return health(self._context, self._ledger, self.phase)

    def query(self, text: str, limit: float = math.inf) -> Answer:
        """Raises ``ModelError``."""
        return answer(text, self._context, limit)

    def situation(self, goal: str = "") -> Situation:
        """The task of reaching a goal from the believed world. Raises ``ModelError``."""
        return self._foresight.present(*read_goal(goal, self._loaded, self.world.signature))


def _empty_world(problem: Problem, settings: Settings) -> World:
    domain = problem.domain
    for name in domain.predicates:
        if name in domain.functions:
            message = f"'{name}' is both a predicate and a function, which a live world cannot be"
            raise ModelError([Diagnostic(message, domain.functions[name].position, "rename one")])
    if domain.constraints:
        # They become each mission's own, so that a replan can be told what is left of them.
        problem = replace(problem, domain=replace(domain, constraints=()))
    sensed = intake.configured(settings, "sensed", domain)
    return World(problem, sensed, intake.configured(settings, "functional", domain))


def _begin(problem: Problem, settings: Settings, world: World) -> checkpoint.Checkpoint:
    for atom in sorted(problem.facts):
        if rival := world.holder(atom):
            message = (
                f"'{atom.predicate}' is set to be functional, but {rival} and {atom} both hold"
            )
            raise ModelError([Diagnostic(message, problem.position)])
        world.insert(atom, Belief(True))
    for fluent, value in sorted(problem.values.items()):
        world.insert(fluent, Belief(value))
    ledger = Ledger()
    if settings.start_paused:
        ledger.hold, ledger.hold_reason = Hold.PAUSED, "the planner starts paused"
    timetable = Timetable(sorted(problem.timed_changes, key=lambda timed: timed.time))
    return checkpoint.Checkpoint(Clock(), Hearsay(), timetable, ledger, {}, {})
