"""Starts the steps whose turn has come and whose conditions are believed, and sees the goal."""

from strips_planner_ros.execution.acting import UnmetError, require
from strips_planner_ros.execution.agenda import Agenda
from strips_planner_ros.execution.clock import NEVER
from strips_planner_ros.execution.commands import LearnPlan, Result, Topic
from strips_planner_ros.execution.context import Context
from strips_planner_ros.execution.desk import Desk, Hold
from strips_planner_ros.execution.executions import Execution
from strips_planner_ros.execution.foresight import Foresight
from strips_planner_ros.execution.mission import Mission
from strips_planner_ros.execution.recovery import Recovery
from strips_planner_ros.execution.runner import Runner
from strips_planner_ros.execution.table import Part, Row, Slot
from strips_planner_ros.execution.world import Key
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.model.plan import Step
from strips_planner_ros.model.substitution import leaves


class Dispatcher:
    def __init__(
        self, context: Context, runner: Runner, desk: Desk, foresight: Foresight, recovery: Recovery
    ) -> None:
        self._context, self._runner, self._desk = context, runner, desk
        self._foresight, self._recovery = foresight, recovery

    def advance(self, mission: Mission, agenda: Agenda) -> None:
        mission.wake = NEVER
        if not agenda.left and all(agenda.done[:-1]):
            self._see_goal(mission)
            return
        clock, executions = self._context.clock, self._runner.executions.values()
        is_resting = not clock.passed_steady(mission.rest_until_steady)
        if self._desk.ledger.hold is not Hold.NONE or is_resting:
            mission.blocked_since = NEVER
            return
        if not all(execution.is_live for execution in executions):
            return
        blocked: tuple[str, UnmetError] | None = None
        for place in tuple(agenda.ready):
            step = agenda.steps[agenda.table.rows[place].slot.step]
            robots = self._context.robots_among(step.arguments)
            if any(self._contends(mission, agenda, place, robots, other) for other in executions):
                continue
            if not clock.passed(earliest := self._earliest(mission, agenda, place, step)):
                mission.wake = min(mission.wake, earliest)
                continue
            try:
                self._start(mission, agenda, place, step, robots)
            except UnmetError as error:
                blocked = blocked or (step.name, error)
        if blocked:
            self._wait(mission, *blocked)
        else:
            mission.blocked_since = NEVER

    def _contends(
        self,
        mission: Mission,
        agenda: Agenda,
        place: int,
        robots: tuple[str, ...],
        other: Execution,
    ) -> bool:
        """A step that names no robot may be the work of any."""
        if other.step[:2] == agenda.steps[agenda.table.rows[place].slot.step][:2]:
            return True
        if not self._context.settings.one_step_per_robot:
            return False
        if robots and other.robots and set(robots).isdisjoint(other.robots):
            return False
        end = agenda.table.ends.get(other.index)
        if not agenda.overlaps or end is None:
            return True
        return not (self._foresight.is_pressed(mission) or agenda.must_precede(place, end))

    def _earliest(self, mission: Mission, agenda: Agenda, place: int, step: Step) -> float:
        """A step that has to outlast a running one must not start too soon."""
        slot = agenda.table.rows[place].slot
        if self._foresight.is_pressed(mission):
            return slot.time
        earliest = -NEVER
        if agenda.overlaps:
            running = self._desk.running()
            for index in agenda.ends_before(agenda.table.ends[slot.step]):
                if other := running.get(index):
                    ends = other.started + (other.step.duration or 0.0)
                    earliest = max(earliest, ends - (step.duration or 0.0))
        return earliest

    def _start(
        self, mission: Mission, agenda: Agenda, place: int, step: Step, robots: tuple[str, ...]
    ) -> None:
        context, ledger, planned = self._context, self._desk.ledger, agenda.table.rows[place]
        evaluator, row, lasting = context.evaluator, Row(planned.slot), Row(planned.slot)
        begun, changes = context.actor.start(evaluator, step, row)
        if begun.step.duration is not None:
            with evaluator.supposing(evaluator.outcome(changes)):
                context.actor.keep(evaluator, begun, lasting)
        writes = agenda.table.rows[agenda.table.ends[planned.slot.step]].writes
        self._require_settled((*row.needs, *lasting.needs), (*planned.writes, *writes))
        ledger.executions += 1
        mission.dispatches += 1
        mission.has_moved_since_setback = True
        execution_id = f"{mission.request.goal_id}-{ledger.executions}"
        self._runner.dispatch(execution_id, begun, changes, row, ledger.plan.revision, robots)
        agenda.mark(place)

    def _require_settled(self, needs: tuple[Atom, ...], writes: tuple[Atom, ...] = ()) -> None:
        sensing = self._context.sensing
        unsettled = [atom for atom in needs if sensing.is_contested(atom)]
        unsettled += (atom for atom in writes if atom in sensing.hearsay.doubted)
        if unsettled:
            error = UnmetError(str(unsettled[0]), is_unknown=True)
            error.formula, error.is_passing = unsettled[0], True
            raise error

    def _see_goal(self, mission: Mission) -> None:
        if self._runner.is_moving:
            return
        row = Row(Slot(0, Part.GOAL))
        try:
            require(self._context.evaluator.state, mission.goal, {}, row)
            self._require_settled(tuple(row.needs))
        except UnmetError as error:
            self._wait(mission, "the goal", error)
            return
        if unmet := mission.history.unmet():
            self._recovery.break_plan(mission, f"the goal needs {unmet}")
            return
        if mission.worthy_request:
            self._context.commands.append(LearnPlan(mission.worthy_request))
        self._desk.close(Result.ACHIEVED, "the goal holds")

    def _wait(self, mission: Mission, step: str, error: UnmetError) -> None:
        """Were the condition known to fail for good, watching the plan would have shown it."""
        context = self._context
        key = self._blamed(error)
        if not error.is_unknown and context.settings.monitoring != "plan":
            context.report_divergence(step, error.condition, key, f"that {error}")
            self._recovery.break_plan(mission, f"{step} needs {error.condition}")
            return
        if self._desk.ledger.hold is not Hold.NONE:
            mission.blocked_since = NEVER
        elif mission.blocked_since == NEVER:
            mission.blocked_since = context.clock.elapsed
            source = context.world.source_of(key) if key else ""
            last = f", last from {source}" if source else ""
            mission.blocked_on = f"{step} waits for {error.condition}{last}"
            if not error.is_passing:
                context.notify(Topic.WAITING, mission.blocked_on, step)
        elif context.clock.passed(mission.blocked_since + context.settings.sensing_timeout):
            mission.has_moved_since_setback, mission.is_hopeful = True, False
            self._recovery.break_plan(mission, mission.blocked_on)

    def _blamed(self, error: UnmetError) -> Key | None:
        keys = (leaf for leaf, quantified in leaves(error.formula) if not quantified)
        world = self._context.world
        return next((key for key in keys if isinstance(key, tuple) and world.source_of(key)), None)
