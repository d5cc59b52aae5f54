"""Keeps a mission supplied with a sound plan: by its kernels if it can, else from the planner."""

from collections.abc import Collection
from dataclasses import replace

from strips_planner_ros.execution.acting import UnmetError
from strips_planner_ros.execution.clock import NEVER
from strips_planner_ros.execution.commands import RequestPlan, Result, StepStatus, Topic
from strips_planner_ros.execution.context import Context
from strips_planner_ros.execution.desk import Desk, Hold
from strips_planner_ros.execution.events import Method, PlanningEnded
from strips_planner_ros.execution.executions import Cause
from strips_planner_ros.execution.foresight import Foresight, Running
from strips_planner_ros.execution.mission import Impasse, Mission, Search
from strips_planner_ros.execution.reading import explained
from strips_planner_ros.execution.runner import Runner
from strips_planner_ros.execution.sensing import UNOBSERVED
from strips_planner_ros.execution.table import STATE, TriangleTable
from strips_planner_ros.execution.world import Key
from strips_planner_ros.model.errors import ModelError
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.model.outcome import Status

# Steady seconds between searches while there is no plan and the world keeps changing.
_RETRY_INTERVAL = 0.25
_MOST_NAMED = 5
_RESULTS = {
    Status.UNSOLVABLE: Result.UNSOLVABLE,
    Status.OUT_OF_TIME: Result.OUT_OF_TIME,
    Status.OUT_OF_MEMORY: Result.OUT_OF_MEMORY,
}


class Recovery:
    def __init__(self, context: Context, runner: Runner, desk: Desk, foresight: Foresight) -> None:
        self._context, self._runner = context, runner
        self._desk, self._foresight = desk, foresight

    def review(self, mission: Mission) -> None:
        """See whether the plan still works, or some other choice of its steps does."""
        agenda, settings = mission.agenda, self._context.settings
        is_doubted = mission.is_suspect or mission.is_upset or not mission.is_sound
        is_lucky, suspects = mission.is_lucky, tuple(mission.suspects)
        mission.is_suspect = mission.is_upset = mission.is_lucky = False
        mission.suspects.clear()
        if agenda is None or settings.monitoring != "plan":
            return
        running = self._desk.running()
        unfinished = set(agenda.unfinished(running))
        fault = None
        if is_doubted:
            try:
                self._follow(mission, self._tabulate(mission, unfinished, running), running)
            except UnmetError as error:
                fault = error
        if fault and mission.is_sound and not self._diverge(mission, fault, suspects):
            return
        if not (fault or is_lucky) or not settings.replanning:
            return
        for steps in self._foresight.candidates(mission, running):
            is_other = steps != unfinished if fault else steps < unfinished
            if is_other and (table := self._try(mission, steps, running)):
                self._announce(mission, unfinished, steps)
                self._follow(mission, table, running)
                return
        if fault and running and any(self._is_undone(agenda.master, key) for key in suspects):
            self._turn_back(mission, running)

    def _tabulate(
        self, mission: Mission, steps: Collection[int], running: Running
    ) -> TriangleTable:
        agenda = mission.agenda
        assert agenda
        return self._foresight.tabulate(
            mission, agenda.steps, agenda.slots, steps, running, overlaps=agenda.overlaps
        )

    def _try(self, mission: Mission, steps: set[int], running: Running) -> TriangleTable | None:
        try:
            return self._tabulate(mission, steps, running)
        except UnmetError:
            return None

    def _is_undone(self, table: TriangleTable, key: Key) -> bool:
        """Whether some step of the plan could put it right."""
        links = table.links.get(key, []) if isinstance(key, Atom) else []
        actual = self._context.world.get(key)
        return any(link.producer != STATE and link.value != actual for link in links)

    def _turn_back(self, mission: Mission, running: Running) -> None:
        """Halt the running steps if, but for them, an earlier kernel would hold."""
        for steps in self._foresight.candidates(mission, {}):
            table = self._try(mission, steps, {})
            if table and next(iter(table.starts), None) not in running:
                for execution in running.values():
                    self._runner.cancel(execution, Cause.NEEDLESS, "it no longer serves the goal")
                return

    def _follow(self, mission: Mission, table: TriangleTable, running: Running) -> None:
        assert mission.agenda
        mission.agenda.follow(table)
        self._desk.drop_search(mission)
        self._mark_sound(mission)
        for index, status in enumerate(self._desk.ledger.statuses):
            if index in table.starts:
                self._desk.set_status(index, StepStatus.PENDING)
            elif status is StepStatus.PENDING:
                self._desk.set_status(index, StepStatus.SKIPPED)

    def _mark_sound(self, mission: Mission) -> None:
        mission.is_sound = mission.is_hopeful = True
        mission.impasse, mission.last_break = None, ""

    def _announce(self, mission: Mission, before: set[int], after: set[int]) -> None:
        assert mission.agenda
        steps = mission.agenda.steps
        for verb, changed in (("repeats", after - before), ("skips", before - after)):
            if changed:
                names = _some([steps[index].name for index in sorted(changed)])
                self._context.notify(Topic.RECOVERY, f"without search, the plan {verb} {names}")

    def _diverge(self, mission: Mission, fault: UnmetError, suspects: tuple[Key, ...]) -> bool:
        """Tell of a break in the plan. Returns whether the mission goes on."""
        agenda, context = mission.agenda, self._context
        assert agenda
        step = "the goal" if fault.step is None else agenda.steps[fault.step].name
        names = context.usage.names([fault.formula])
        named = [key for key in suspects if str(key) in fault.condition]
        key = next(iter(named or [key for key in suspects if key[0] in names] or suspects), None)
        if not fault.is_known_cause:
            context.report_divergence(step, fault.condition, key, f"that {fault}")
        return self.break_plan(mission, f"{step} needs {fault.condition}")

    def break_plan(self, mission: Mission, setback: str) -> bool:
        """The plan no longer works. Returns whether the mission goes on."""
        mission.is_sound, mission.last_break = False, setback
        mission.blocked_since = mission.wake = NEVER
        if not self._context.settings.replanning:
            self._desk.close(Result.DIVERGED, f"{setback}, and replanning is switched off")
            return False
        return not mission.has_moved_since_setback or self.count_setback(mission, setback)

    def count_setback(self, mission: Mission, setback: str) -> bool:
        left = mission.agenda.left if mission.agenda else NEVER
        if left < mission.fewest_left:
            mission.fewest_left = left
            mission.setbacks.clear()
        mission.has_moved_since_setback = False
        mission.setbacks[setback] = count = mission.setbacks.get(setback, 0) + 1
        if count > self._context.settings.max_repeats:
            reason = f"the same setback came {count} times with no progress between: {setback}"
            self._desk.close(Result.LOOP, reason)
        return self._desk.ledger.mission is mission

    def seek_plan(self, mission: Mission) -> None:
        """There is no sound plan: ask for one, wait, or give up."""
        impasse, clock = mission.impasse, self._context.clock
        if mission.search or not self.may_search():
            return
        if impasse is None:
            self._request(mission)
        elif not self._is_over(mission, impasse):
            if mission.is_stirred and clock.passed_steady(impasse.retry_steady):
                self._request(mission)
        elif self._runner.is_moving:
            # The expected state is a dead end, but one short of it may not be.
            self._runner.cancel_all(Cause.NEEDLESS, "it leads to no plan")
        elif mission.is_stirred and not impasse.is_last_try:
            impasse.is_last_try = True
            self._request(mission)
        else:
            self._desk.close(impasse.result, impasse.reason)

    def may_search(self) -> bool:
        """Not while it is still being sensed what an unfinished step has left behind."""
        return not self._context.sensing.hearsay.doubted

    def _is_over(self, mission: Mission, impasse: Impasse) -> bool:
        """A mission under way does not fail while paused: someone may be putting things right."""
        is_held = self._desk.ledger.hold is not Hold.NONE and mission.plans > 0
        return self._context.clock.passed(impasse.until) and not is_held

    def _request(self, mission: Mission) -> None:
        context, ledger, agenda = self._context, self._desk.ledger, mission.agenda
        settings, live = context.settings, self._runner.live()
        try:
            situation, origin = self._foresight.expected(mission, dict(enumerate(live)))
        except ModelError as error:
            self._desk.close(Result.UNKNOWN_FACTS, explained(error))
            return
        is_plain = settings.monitoring == "plan" and not mission.request.optimal
        is_plain &= not self._foresight.has_wishes(mission)
        situation = replace(situation, use_macros=is_plain)
        is_reparable = is_plain and settings.local_repair and not self._foresight.is_bound(mission)
        if agenda and is_reparable and not agenda.overlaps:
            rest = agenda.unfinished(self._desk.running())
            remainder = tuple(agenda.steps[index] for index in rest)
            situation = replace(situation, remainder=remainder, needs=agenda.table.needs_of(rest))
        ledger.requests += 1
        mission.search = Search(ledger.requests, origin)
        mission.is_stirred = False
        context.commands.append(RequestPlan(ledger.requests, mission.request.goal_id, situation))

    def adopt_nothing(self, mission: Mission) -> None:
        """Take the empty plan, if the goal holds already."""
        if self._foresight.has_wishes(mission) or self._runner.executions:
            return
        if self._context.evaluator.state.holds(mission.goal) and not mission.history.unmet():
            self._desk.drop_search(mission)
            self._adopt(mission, PlanningEnded(0, Status.SOLVED, (), Method.KERNEL), 0.0)

    def take(self, mission: Mission, search: Search, answer: PlanningEnded) -> None:
        """The world may have moved on since the request, so a plan is checked again first."""
        mission.search = None
        mission.searches += answer.searches
        if answer.status is not Status.SOLVED:
            self._reach_impasse(mission, answer)
            return
        try:
            self._adopt(mission, answer, search.origin)
        except UnmetError as error:
            self._context.notify(Topic.RECOVERY, f"a stale plan was not run: {error}")
            self.count_setback(mission, f"new plans were stale, because {error.condition} failed")
            mission.is_stirred = True

    def _adopt(self, mission: Mission, answer: PlanningEnded, origin: float) -> None:
        live, desk = self._runner.live(), self._desk
        agenda = self._foresight.arrange(mission, answer.steps, origin, live)
        mission.worthy_request = 0 if mission.plans or live else answer.request_id
        mission.agenda = agenda
        self._mark_sound(mission)
        mission.is_suspect = mission.is_upset = False
        mission.is_lucky = bool(mission.is_stirred and answer.steps)
        desk.show(mission, agenda.steps, answer.method, answer.cost)
        for index, execution in enumerate(live):
            execution.index, execution.revision = index, desk.ledger.plan.revision
            desk.set_status(index, execution.status, execution.id)

    def _reach_impasse(self, mission: Mission, answer: PlanningEnded) -> None:
        context = self._context
        settings, clock = context.settings, context.clock
        result, reason = _RESULTS.get(answer.status, Result.GAVE_UP), answer.reason or "no plan"
        is_shifting = mission.plans or mission.is_stirred or context.sensing.is_unsettled()
        patience = settings.settle_time if is_shifting else 0.0
        if mission.last_break:
            reason = f"{mission.last_break}, and then {reason}"
        if answer.status in (Status.OUT_OF_TIME, Status.OUT_OF_MEMORY):
            mission.is_stirred, patience = False, 0.0
        elif unknown := self._unknown(mission):
            result, reason = Result.UNKNOWN_FACTS, f"there is no plan without knowing {unknown}"
            patience = settings.sensing_timeout if mission.is_hopeful else patience
        elif mission.exclusions:
            failures = [f"{name}, as {e.reason}" for name, e in mission.exclusions.items()]
            result = Result.STEP_FAILED
            reason = f"there is no other way than steps that keep failing: {_some(failures, '; ')}"
        elif context.sensing.is_unsettled():
            patience = max(patience, settings.sensing_timeout)
        if mission.impasse is None:
            until = clock.elapsed + max(patience, mission.request.wait)
            mission.impasse = Impasse(result, reason, until)
            if until > clock.elapsed:
                message = f"{reason}; waiting up to {until - clock.elapsed:g} s for a change"
                context.notify(Topic.WAITING, message)
        else:
            mission.impasse.result, mission.impasse.reason = result, reason
            mission.impasse.retry_steady = clock.steady + _RETRY_INTERVAL

    def _unknown(self, mission: Mission) -> str:
        """What may bear on the mission and is not known, with who last told of it."""
        world, usage = self._context.world, self._context.usage
        names = usage.consulted | mission.goal_names
        found = [
            f"{key} (last from {world.source_of(key) or 'an unnamed source'})"
            for key in world.unknown()
            if key[0] in names
            and (
                world.beliefs[key].source != UNOBSERVED
                or world.beliefs[key].value is not False
                or key[0] in usage.falsity_matters
            )
        ]
        found.sort()
        predicates = usage.domain.predicates
        found += (
            f"every '{name}' fact (no snapshot covers them)"
            for name in world.sensed
            if name in names and name in predicates and not world.is_closed(name)
            if not all(world.get(atom) is not None for atom in world.atoms(name))
        )
        return _some(found)


def _some(items: list[str], separator: str = ", ") -> str:
    more = len(items) - _MOST_NAMED
    return separator.join(items[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
