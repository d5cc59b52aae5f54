"""Follows each dispatched step: its deadlines, its conditions, its halt and its effects."""

from collections.abc import Iterator

from strips_planner_ros.execution.acting import Begun, UnmetError
from strips_planner_ros.execution.clock import NEVER
from strips_planner_ros.execution.commands import CancelStep, Dispatch, StepStatus
from strips_planner_ros.execution.context import Context
from strips_planner_ros.execution.effects import Effects
from strips_planner_ros.execution.events import Ending, StepEnded
from strips_planner_ros.execution.executions import Cause, Execution, News
from strips_planner_ros.execution.table import Part, Row, Slot
from strips_planner_ros.execution.world import Changes as WorldChanges
from strips_planner_ros.execution.world import Key, Value
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.validation import blame
from strips_planner_ros.validation.semantics import Changes, bind

# A skill that has given this much feedback is expected to go on giving it.
_FEEDBACKS_OF_A_HABIT = 3
_NEVER_BEGAN = (Ending.REJECTED, Ending.NO_SERVER)


class Runner:
    """``news`` gathers changes of status, for whoever follows the plan."""

    def __init__(self, context: Context, executions: dict[str, Execution]) -> None:
        self._context = context
        self.executions = executions
        self.effects = Effects(context)
        self.news: list[News] = []

    @property
    def is_moving(self) -> bool:
        return any(e.status is not StepStatus.CONFIRMING for e in self.executions.values())

    def live(self) -> list[Execution]:
        return [execution for execution in self.executions.values() if execution.is_live]

    def masks(self) -> dict[Key, Value | None]:
        return self.effects.masks(self.executions.values())

    def urgent(self) -> set[Key]:
        """What the ``over all`` conditions of running steps rest on."""
        durative = (e for e in self.executions.values() if e.step.duration is not None)
        return {key for e in durative if e.status is StepStatus.RUNNING for key in e.guard}

    def promises(self) -> dict[Key, Value]:
        writes = (item for e in self.live() for item in (*e.unseen.items(), *e.expected.items()))
        return {key: value for key, value in writes if value is not None}

    def dispatch(
        self,
        execution_id: str,
        begun: Begun,
        changes: Changes,
        row: Row,
        revision: int,
        robots: tuple[str, ...],
    ) -> None:
        context, step = self._context, begun.step
        clock, settings = context.clock, context.settings
        timeout = settings.step_timeout
        if step.duration is not None:
            timeout = step.duration * settings.duration_factor + settings.duration_margin
        execution = Execution(
            execution_id,
            begun,
            row.slot.step,
            revision,
            robots,
            started=clock.elapsed,
            due=clock.elapsed + timeout,
            steady_due=clock.steady + settings.accept_timeout,
        )
        keys: tuple[Key, ...] = (*row.needs, *row.numbers)
        execution.preconditions = {key: context.evaluator.get(key) for key in keys}
        self.effects.start(execution, changes)
        self.executions[execution_id] = execution
        context.commands.append(Dispatch(execution_id, step, row.slot.step, timeout, robots))
        self.news.append(News(execution, StepStatus.RUNNING))
        if step.duration is None:
            execution.guard = dict.fromkeys(self._surroundings(execution))
        else:
            self._check_invariant(execution, None)

    def _surroundings(self, execution: Execution) -> Iterator[Key]:
        """The preconditions of a step with no duration that its own motion will not disturb."""
        usage = self._context.usage
        own = usage.writes[execution.step.action]
        handled = {name for key in execution.expected for name in key.arguments}
        for key in execution.preconditions:
            is_apart = key[0] not in usage.written or handled.isdisjoint(key.arguments)
            if isinstance(key, Atom) and key.predicate not in own and is_apart:
                yield key

    def hear_from(self, execution_id: str, *, is_feedback: bool) -> None:
        if execution := self.executions.get(execution_id):
            if execution.status is StepStatus.RUNNING:
                execution.steady_due = NEVER
            execution.is_accepted = True
            execution.feedbacks += is_feedback
            execution.heard = self._context.clock.elapsed
            execution.heard_steady = self._context.clock.steady

    def cancel(self, execution: Execution, cause: Cause, reason: str) -> None:
        """A skill that ignores a needless step's cancel has until the step's own time-out."""
        clock, settings = self._context.clock, self._context.settings
        is_patient = cause in (Cause.NEEDLESS, Cause.OBSTRUCTED) and execution.is_accepted
        if execution.status is StepStatus.RUNNING:
            execution.status, execution.steady_due = StepStatus.CANCELLING, NEVER
            self.news.append(News(execution, StepStatus.CANCELLING))
        elif (
            execution.status is StepStatus.CONFIRMING or execution.steady_due < NEVER or is_patient
        ):
            return
        execution.cause, execution.reason = cause, reason
        if not is_patient:
            execution.due, execution.steady_due = NEVER, clock.steady + settings.cancel_timeout
        self._context.commands.append(CancelStep(execution.id, reason))

    def cancel_all(self, cause: Cause, reason: str) -> None:
        for execution in self.executions.values():
            self.cancel(execution, cause, reason)

    def end(self, event: StepEnded, needed: tuple[Atom, ...]) -> None:
        """``needed`` are the effects that the rest of the plan rests on."""
        execution = self.executions.get(event.execution_id)
        if execution is None or execution.status is StepStatus.CONFIRMING:
            return
        clock = self._context.clock
        execution.ended, execution.steady_due = clock.elapsed, NEVER
        if event.ending is Ending.SUCCEEDED:
            execution.status, execution.needed = StepStatus.CONFIRMING, needed
            self.effects.promise(execution)
            periods = map(self._context.sensing.period_of, execution.promised)
            patience = max(self._context.settings.effect_timeout, 2 * max(periods, default=0.0))
            execution.due = clock.elapsed + patience
            if not self._confirm(execution):
                self.news.append(News(execution, StepStatus.CONFIRMING))
            return
        if event.ending in _NEVER_BEGAN:
            self.effects.undo(execution)
        else:
            self.effects.abandon(execution, is_sensed_again=False)
        is_fault = execution.cause in (None, Cause.TIMEOUT)
        if execution.cause is None:
            told = f": {event.message}" if event.message else ""
            execution.reason = f"{_ENDINGS[event.ending]}{told}"
        self._retire(
            execution, StepStatus.FAILED if is_fault else StepStatus.CANCELLED, event.ending
        )

    def _give_up(self, execution: Execution) -> None:
        """Nothing more will be heard of it. After a restart, a person must resume anyway."""
        is_lost = execution.cause is not Cause.RESTART
        self.effects.abandon(execution, is_sensed_again=False)
        del self.executions[execution.id]
        execution.status = StepStatus.FAILED if is_lost else StepStatus.CANCELLED
        self.news.append(News(execution, execution.status, is_lost=is_lost))

    def _retire(self, execution: Execution, status: StepStatus, ending: Ending) -> None:
        del self.executions[execution.id]
        execution.status = status
        self.news.append(News(execution, status, ending))

    def _confirm(self, execution: Execution) -> bool:
        """Returns whether the wait for its effects is over."""
        if not self.effects.is_confirmed(execution):
            if not self._context.clock.passed(execution.due):
                return False
            if reason := self.effects.refutation(execution):
                execution.reason = reason
                self.effects.abandon(execution, is_sensed_again=True)
                self._retire(execution, StepStatus.FAILED, Ending.SUCCEEDED)
                return True
        self._retire(execution, StepStatus.SUCCEEDED, Ending.SUCCEEDED)
        self.effects.complete(execution, self.executions.values())
        return True

    def watch(self, changes: WorldChanges) -> None:
        """Take in what has changed, and what time it is."""
        reshaped = changes.covers or changes.objects
        for execution in tuple(self.executions.values()):
            if execution.status is StepStatus.CONFIRMING:
                self._confirm(execution)
                continue
            self.effects.note_seen(execution, changes.keys)
            if gone := [name for name in changes.removed if name in execution.step.arguments]:
                self._context.report_divergence(execution.step.name, gone[0], None, "it gone")
                self.cancel(execution, Cause.INVARIANT, f"{gone[0]} was removed")
            elif execution.status is StepStatus.RUNNING:
                key = next((key for key in execution.guard if key in changes.keys), None)
                if execution.step.duration is not None and (key or reshaped):
                    self._check_invariant(execution, key)
                elif key and self._context.settings.monitoring != "step":
                    self._check_surroundings(execution, key)
            self._check_deadlines(execution)

    def _check_invariant(self, execution: Execution, changed: Key | None) -> None:
        """Its own end effects may be seen before its result comes, and do not count."""
        context = self._context
        evaluator = context.evaluator
        early = {
            key: execution.mask[key]
            for key, value in execution.expected.items()
            if isinstance(key, Atom) and context.world.get(key) == value
        }
        row = Row(Slot(execution.index, Part.END))
        try:
            with evaluator.supposing(early | execution.unseen):
                context.actor.keep(evaluator, execution.begun, row)
        except UnmetError as error:
            context.report_divergence(execution.step.name, error.condition, changed, str(error))
            self.cancel(execution, Cause.INVARIANT, f"its over all condition {error}")
        execution.guard = dict.fromkeys((*row.needs, *row.numbers))

    def _check_surroundings(self, execution: Execution, changed: Key) -> None:
        context = self._context
        evaluator, action = context.evaluator, context.usage.domain.actions[execution.step.action]
        held = {k: v for k, v in execution.preconditions.items() if k not in execution.guard}
        if self.effects.is_under_way(execution):
            return
        with evaluator.supposing(held):
            env = bind(action, execution.step)
            if evaluator.state.truth(action.precondition, env) is not False:
                return
            condition = str(blame.culprit(evaluator.state, action.precondition, env))
        context.report_divergence(execution.step.name, condition, changed, "")
        self.cancel(execution, Cause.OBSTRUCTED, f"{condition} no longer holds")

    def _check_deadlines(self, execution: Execution) -> None:
        clock, settings = self._context.clock, self._context.settings
        silent, silent_steady = self._silent_at(execution)
        if clock.passed_steady(execution.steady_due):
            if execution.status is StepStatus.CANCELLING:
                self._give_up(execution)
            else:
                reason = f"no skill accepted it within {settings.accept_timeout:g} s"
                self.cancel(execution, Cause.TIMEOUT, reason)
        elif clock.passed(execution.due):
            reason = f"it did not finish within {execution.due - execution.started:g} s"
            self.cancel(execution, Cause.TIMEOUT, reason)
        elif clock.passed(silent) and clock.passed_steady(silent_steady):
            reason = f"its skill has been silent for {settings.silence_timeout:g} s"
            self.cancel(execution, Cause.TIMEOUT, reason)

    def _silent_at(self, execution: Execution) -> tuple[float, float]:
        """Both clocks must agree: simulated time may race, and a skill may pause with it."""
        timeout = self._context.settings.silence_timeout
        is_awaited = execution.due < NEVER and execution.status is not StepStatus.CONFIRMING
        if timeout and is_awaited and execution.feedbacks >= _FEEDBACKS_OF_A_HABIT:
            return execution.heard + timeout, execution.heard_steady + timeout
        return NEVER, NEVER

    def next_deadline(self) -> tuple[float, float]:
        due = steady_due = NEVER
        for execution in self.executions.values():
            due, steady_due = min(due, execution.due), min(steady_due, execution.steady_due)
            silent, silent_steady = self._silent_at(execution)
            if self._context.clock.passed(silent):
                steady_due = min(steady_due, silent_steady)
            else:
                due = min(due, silent)
        return due, steady_due


_ENDINGS = {
    Ending.FAILED: "its skill failed",
    Ending.CANCELLED: "its skill gave it up",
    Ending.REJECTED: "its skill rejected it",
    Ending.NO_SERVER: "no skill server answered",
}
