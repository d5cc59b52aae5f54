"""Weighs each change in the world, and each step's fate, against the rest of the plan.

A change costs a look-up in the plan's table, whatever the length of the plan. Only one that
breaks a link, does a step's work for it, or touches a number or a constraint calls for a review.
"""

from collections.abc import Iterable

from strips_planner_ros.execution.agenda import Agenda
from strips_planner_ros.execution.commands import Result, StepStatus, Topic
from strips_planner_ros.execution.context import Context
from strips_planner_ros.execution.desk import Desk
from strips_planner_ros.execution.events import Ending
from strips_planner_ros.execution.executions import Cause, Execution, News
from strips_planner_ros.execution.foresight import Foresight
from strips_planner_ros.execution.mission import Exclusion, Mission, require_tractable
from strips_planner_ros.execution.reading import explained
from strips_planner_ros.execution.recovery import Recovery
from strips_planner_ros.execution.runner import Runner
from strips_planner_ros.execution.world import Changes, Key
from strips_planner_ros.model.errors import ModelError
from strips_planner_ros.model.formulas import Fluent

# Steady seconds for a skill that has rejected a step to become free.
_REST_AFTER_REJECTION = 0.25


class Monitor:
    def __init__(
        self, context: Context, runner: Runner, desk: Desk, foresight: Foresight, recovery: Recovery
    ) -> None:
        self._context, self._runner, self._desk = context, runner, desk
        self._foresight, self._recovery = foresight, recovery

    def weigh_changes(self, mission: Mission, changes: Changes, foreseen: Iterable[Key]) -> None:
        """``foreseen`` are the keys that steps have changed, or were in the act of changing."""
        world, names, expected = self._context.world, mission.names, set(foreseen)
        changed = [k for k, old in changes.keys.items() if k[0] in names and world.get(k) != old]
        surprises = [key for key in changed if key not in expected]
        if changes.objects and not self._weigh_objects(mission, changes):
            return
        if changes.covers:
            mission.is_stirred = mission.is_suspect = True
        if surprises:
            self._weigh_surprises(mission, surprises)
        if changed and self._context.settings.monitoring == "change":
            mission.is_sound = False
        self.check_links(mission, changed)
        self.follow_history(mission, None if changes.objects or changes.covers else changed)

    def _weigh_objects(self, mission: Mission, changes: Changes) -> bool:
        context = self._context
        if gone := [name for name in changes.removed if name in mission.objects]:
            self._desk.close(Result.UNSOLVABLE, f"the goal names '{gone[0]}', which was removed")
            return False
        try:
            if mission.quantifies:
                require_tractable(mission.goal, mission.constraints, context.evaluator.state)
        except ModelError as error:
            self._desk.close(Result.INVALID_GOAL, f"with the new objects, {explained(error)}")
            return False
        mission.history.ground(mission.constraints, context.world.signature, context.usage)
        mission.is_stirred = True
        mission.is_suspect |= mission.quantifies or bool(changes.removed)
        for name, exclusion in tuple(mission.exclusions.items()):
            if any(gone in exclusion.step.arguments for gone in changes.removed):
                del mission.exclusions[name]
        return True

    def _weigh_surprises(self, mission: Mission, surprises: list[Key]) -> None:
        world, agenda = self._context.world, mission.agenda
        mission.is_stirred = True
        known = {key: value for key in surprises if (value := world.get(key)) is not None}
        for name, exclusion in tuple(mission.exclusions.items()):
            if any(known.get(key, value) != value for key, value in exclusion.conditions.items()):
                del mission.exclusions[name]
                mission.failures[name] -= 1
        if agenda is None or not known:
            return
        may_skip = not self._foresight.has_wishes(mission)
        for key, value in known.items():
            if not mission.is_sound:
                mission.is_suspect |= key in agenda.master.links or key in agenda.table.links
            if key in agenda.table.readers or mission.history.watches_key(key):
                mission.is_suspect = True
                mission.suspects[key] = None
            elif may_skip and agenda.is_windfall(key, value):
                mission.is_lucky = True
        if may_skip and not mission.is_lucky and any(k[0] in mission.goal_names for k in known):
            mission.is_lucky = self._context.evaluator.state.holds(mission.goal)

    def check_links(self, mission: Mission, keys: Iterable[Key]) -> None:
        agenda, world = mission.agenda, self._context.world
        if agenda is None or not mission.is_sound:
            return
        linked = [key for key in keys if key in agenda.table.links]
        masks = self._runner.masks() if linked else {}
        for key in linked:
            value = masks[key] if key in masks else world.get(key)
            if value is not None and agenda.broken_link(key, value):
                mission.is_suspect = True
                mission.suspects[key] = None

    def follow_history(self, mission: Mission, keys: Iterable[Key] | None) -> None:
        """Constraints see each step's effects happen at once, as they do in the plan."""
        if not mission.history.watches or self._desk.ledger.mission is not mission:
            return
        evaluator = self._context.evaluator
        with evaluator.supposing(self._runner.masks()):
            broken = mission.history.advance(evaluator.state, self._foresight.time(mission), keys)
        if broken:
            self._desk.close(Result.CONSTRAINT_VIOLATED, f"the constraint {broken} is broken")

    def weigh_news(self, news: News) -> None:
        execution, ledger = news.execution, self._desk.ledger
        is_shown = execution.revision == ledger.plan.revision
        if is_shown:
            self._desk.set_status(execution.index, news.status, execution.id)
        if news.status is StepStatus.FAILED:
            message = f"{execution.step.name} failed: {execution.reason}"
            self._context.notify(Topic.FAILURE, message, execution.step.name)
        if news.is_lost:
            self._desk.lose(execution)
        mission = ledger.mission
        if mission is None or news.status in (StepStatus.RUNNING, StepStatus.CONFIRMING):
            return
        agenda = mission.agenda if is_shown else None
        is_ours = execution.id.startswith(f"{mission.request.goal_id}-")
        if news.status is StepStatus.SUCCEEDED:
            self._succeed(mission, agenda, execution)
        else:
            self._upset(mission, execution, news, is_ours=is_ours)
        if news.status is not StepStatus.CANCELLING:
            keys = execution.undo | execution.expected
            self.check_links(mission, keys)
            self.follow_history(mission, keys)

    def _succeed(self, mission: Mission, agenda: Agenda | None, execution: Execution) -> None:
        mission.steps_done += 1
        mission.failures.pop(execution.step.name, None)
        end = agenda.table.ends.get(execution.index) if agenda else None
        if execution.cause or (agenda and end is None):
            # It was not counted on, and has finished all the same.
            mission.is_upset = mission.is_stirred = True
            self._desk.drop_search(mission)
        if agenda is None or end is None:
            return
        world, table = self._context.world, agenda.table
        mission.is_suspect |= self._foresight.is_pressed(mission) or not agenda.is_in_turn(end)
        for key, value in (execution.unseen | execution.expected).items():
            if isinstance(key, Fluent) and key in table.readers and world.get(key) != value:
                mission.is_suspect = True
                mission.suspects[key] = None
        agenda.mark(end)

    def _upset(self, mission: Mission, execution: Execution, news: News, *, is_ours: bool) -> None:
        """What was planned for after this step no longer follows."""
        name, settings = execution.step.name, self._context.settings
        mission.is_upset = mission.is_stirred = True
        if news.status is StepStatus.CANCELLING or execution.cause is not Cause.OBSTRUCTED:
            self._desk.drop_search(mission)
        if settings.monitoring != "plan":
            mission.is_sound = False
        if not is_ours:
            return
        if news.status is StepStatus.CANCELLING:
            if execution.cause in (Cause.INVARIANT, Cause.OBSTRUCTED):
                self._recovery.break_plan(mission, f"{name} was cancelled, as {execution.reason}")
        elif news.ending is Ending.NO_SERVER and news.status is StepStatus.FAILED:
            reason = f"no skill server answered for the action '{execution.step.action}', in {name}"
            self._desk.close(Result.NO_SERVER, reason)
        elif news.status is StepStatus.FAILED:
            self._count_failure(mission, execution, news)

    def _count_failure(self, mission: Mission, execution: Execution, news: News) -> None:
        name, context = execution.step.name, self._context
        if not context.settings.replanning:
            self._desk.close(Result.STEP_FAILED, f"{name} failed: {execution.reason}")
            return
        if news.ending is Ending.REJECTED:
            mission.rest_until_steady = context.clock.steady + _REST_AFTER_REJECTION
        mission.failures[name] = count = mission.failures.get(name, 0) + 1
        if count < context.settings.max_attempts:
            return
        mission.exclusions[name] = Exclusion(
            execution.step, execution.reason, execution.preconditions
        )
        message = f"{name} is left out after {count} failures, until what it depends on changes"
        context.notify(Topic.RECOVERY, message, name)
        self._recovery.count_setback(mission, f"{name} keeps failing, as {execution.reason}")
