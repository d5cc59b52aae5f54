"""Questions about the future of a mission, answered without search."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from strips_planner_ros.execution.acting import UnmetError
from strips_planner_ros.execution.agenda import Agenda
from strips_planner_ros.execution.context import Context
from strips_planner_ros.execution.evaluator import Writes
from strips_planner_ros.execution.executions import Execution
from strips_planner_ros.execution.history import History
from strips_planner_ros.execution.mission import MOST_CASES, Mission
from strips_planner_ros.execution.projection import Projection
from strips_planner_ros.execution.runner import Runner
from strips_planner_ros.execution.schedule import as_planned, counted, in_series, resumed
from strips_planner_ros.execution.situation import Situation
from strips_planner_ros.execution.table import Part, Slot, TriangleTable, without_loops
from strips_planner_ros.execution.usage import formulas_of
from strips_planner_ros.execution.world import Key
from strips_planner_ros.model.errors import refusal
from strips_planner_ros.model.formulas import TOTAL_COST, Atom, Fluent, Formula, Not, conjuncts
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.plan import Step
from strips_planner_ros.model.problem import Constraint, TimedChange
from strips_planner_ros.model.substitution import changed_key

# Kernels say nothing of numbers or time, so one that holds may yet fail when it is tried.
_MOST_KERNELS_TRIED = 6
Running = dict[int, Execution]


class Foresight:
    """Running steps are expected to succeed. A hopeful mission takes what has turned unknown to
    be as it last was, so its plan stands while the steps that need such a fact wait for it.
    """

    def __init__(self, context: Context, runner: Runner, absent: dict[str, None]) -> None:
        self._context, self._runner, self.absent = context, runner, absent

    def time(self, mission: Mission) -> float:
        """On the clock of the mission's constraints."""
        return self._context.clock.elapsed if self._context.is_timed else mission.steps_done

    def is_pressed(self, mission: Mission) -> bool:
        """Whether it matters when steps run, and not only in what order."""
        timetable = self._context.timetable
        has_deadlines = mission.history.has_deadlines or timetable.next < len(timetable.changes)
        return has_deadlines and self._context.is_timed

    def is_bound(self, mission: Mission) -> bool:
        """Whether more than causal links decides if an order of steps is right."""
        return self.is_pressed(mission) or bool(mission.constraints)

    def _suppositions(self, mission: Mission | None) -> Writes:
        world, supposed = self._context.world, self._runner.masks()
        for key, value in tuple(supposed.items()):
            if value is True and (holder := world.holder(key)):
                supposed.setdefault(holder, False)
        if mission and mission.agenda and mission.is_hopeful and world.has_lapsed():
            for table in (mission.agenda.master, mission.agenda.table):
                for key in chain[Key](table.links, table.readers):
                    if key not in supposed and world.get(key) is None:
                        supposed[key] = world.last_known(key)
        return supposed

    def _projection(self, history: History, running: Running) -> Projection:
        context = self._context
        begun = {index: execution.begun for index, execution in running.items()}
        timetable = context.timetable
        return Projection(
            context.actor, context.evaluator, begun, history, timetable.changes, timetable.next
        )

    def _ends(self, running: Running) -> dict[int, float]:
        now = self._context.clock.elapsed
        return {
            index: max(
                now, min(execution.ended, execution.started + (execution.step.duration or 0))
            )
            for index, execution in running.items()
        }

    def tabulate(
        self,
        mission: Mission,
        steps: Sequence[Step],
        slots: Sequence[Slot],
        pending: Collection[int],
        running: Running,
        *,
        overlaps: bool,
    ) -> TriangleTable:
        """The table of the ``pending`` steps from here on. Raises ``UnmetError`` if they fail."""
        self._require_allowed(mission, steps, pending)
        now, ends = self._context.clock.elapsed, self._ends(running)

        def attempt(*, early: bool) -> TriangleTable:
            course = resumed(slots, pending, ends, now, overlaps=overlaps, early=early)
            if not self._context.is_timed:
                course = counted(course, mission.steps_done)
            with self._context.evaluator.supposing(self._suppositions(mission)):
                projection = self._projection(mission.history.copy(), running)
                return projection.tabulate(steps, course, mission.goal)

        try:
            return attempt(early=True)
        except UnmetError:
            if not self.is_pressed(mission):
                raise
        return attempt(early=False)

    def _require_allowed(
        self, mission: Mission, steps: Sequence[Step], pending: Collection[int]
    ) -> None:
        for index in sorted(pending) if mission.exclusions or self.absent else ():
            step = steps[index]
            away = [name for name in step.arguments if name in self.absent]
            if away or step.name in mission.exclusions:
                error = UnmetError(f"the readiness of {away[0] if away else 'its skill'}")
                error.step, error.is_known_cause = index, True
                raise error

    def arrange(
        self, mission: Mission, planned: Sequence[Step], origin: float, live: list[Execution]
    ) -> Agenda:
        """A new plan after the ``live`` steps, in series unless it needs its overlaps.

        Raises ``UnmetError`` if it does not work from here.
        """
        steps, first = (*(execution.step for execution in live), *planned), len(live)
        running, pending = dict(enumerate(live)), range(first, len(steps))
        carried = [Slot(index, Part.START, live[index].started) for index in running]
        carried += (Slot(index, Part.END, time) for index, time in self._ends(running).items())
        carried.sort(key=lambda slot: slot.time)
        signature, settings = self._context.world.signature, self._context.settings
        kinds = tuple(kind for kind in self._context.robot_types if kind in signature.members)
        is_alone = settings.one_step_per_robot and len(signature.objects_of(kinds)) <= 1
        is_rigid = is_alone or self.is_bound(mission)

        def attempt(slots: list[Slot], *, overlaps: bool) -> Agenda:
            slots = carried + slots
            table = self.tabulate(mission, steps, slots, pending, running, overlaps=overlaps)
            return Agenda(steps, slots, table, table, overlaps, is_rigid)

        try:
            return attempt(in_series(steps, first, origin), overlaps=False)
        except UnmetError:
            if not any(step.duration for step in planned):
                raise
        return attempt(as_planned(steps, first, origin), overlaps=True)

    def candidates(self, mission: Mission, running: Running) -> Iterator[set[int]]:
        """Sets of the plan's steps that may reach the goal from here, the smallest first."""
        agenda, evaluator = mission.agenda, self._context.evaluator
        assert agenda
        master, unfinished = agenda.master, agenda.unfinished(running)
        numeric = [
            step
            for step in unfinished
            if not master.readers.keys().isdisjoint(_assigned_by(master, step))
        ]
        optional = self.has_wishes(mission)
        with evaluator.supposing(self._suppositions(mission)):
            if not agenda.overlaps:
                self._projection(History(), running).finish(self._ends(running))
            truths = {
                atom: evaluator.get(atom)
                for row in master.rows
                for atom in (*row.needs, *row.writes)
            }
            is_achieved = evaluator.state.holds(mission.goal)

        def proposals() -> Iterator[set[int] | None]:
            if optional:
                yield master.needed_steps(truths.get, unfinished)
            if is_achieved:
                yield set()
            needed = master.needed_steps(truths.get)
            if needed and not agenda.overlaps:
                ahead = (step for step in master.starts if step in needed and step not in running)
                yield set(
                    without_loops({step: master.writes_of(step) for step in ahead}, truths.get)
                )
            yield needed
            if numeric:
                yield master.needed_steps(truths.get, numeric)
            yield from map(master.steps_from, master.true_kernels(truths.get)[:_MOST_KERNELS_TRIED])

        tried = []
        for steps in proposals():
            if steps is not None and (steps := steps - running.keys()) not in tried:
                tried.append(steps)
                yield steps

    def has_wishes(self, mission: Mission) -> bool:
        """Whether a plan may have steps that the hard goal does not need."""
        metric = self._context.world.signature.metric
        wanted = any(constraint.preference for constraint in mission.constraints)
        return metric is not None and (wanted or metric.maximize)

    def present(self, goal: Formula, constraints: tuple[Constraint, ...]) -> Situation:
        """The task of reaching a goal from the state at hand. Raises ``ModelError``."""
        context = self._context
        settings, timetable = context.settings, context.timetable
        now = context.clock.elapsed if timetable.is_started else 0.0
        values = dict(context.evaluator.values)
        if TOTAL_COST.function in context.usage.written - context.usage.consulted:
            values[TOTAL_COST] = 0.0
        return Situation(
            replace(
                context.world.signature,
                facts=frozenset(context.evaluator.facts),
                values=values,
                goal=goal,
                constraints=constraints,
                timed_changes=self._timed_from(timetable.next, now),
            ),
            frozenset(self._unknown_atoms(goal, constraints)),
            frozenset(context.world.sensed),
            absent=tuple(self.absent),
            options=Options(settings.planner),
            time_limit=settings.planning_time_limit,
            memory_limit=settings.planning_memory_limit,
        )

    def expected(self, mission: Mission, running: Running) -> tuple[Situation, float]:
        """The task from when the running steps have ended, and that time."""
        context, request = self._context, mission.request
        ends = self._ends(running)
        origin = max(ends.values(), default=context.clock.elapsed)
        time = origin
        if not context.is_timed:
            ends = {index: mission.steps_done + 1.0 + n for n, index in enumerate(ends)}
            time = mission.steps_done + len(ends)
        history = mission.history.copy()
        with context.evaluator.supposing(self._suppositions(None)):
            projection = self._projection(history, running)
            projection.finish(ends)
            situation = self.present(mission.goal, history.residue(time))
        timed = self._timed_from(projection.next_timed, origin)
        improvement = 0.0 if mission.plans else request.improvement_time
        if improvement is None:
            improvement = context.settings.improvement_time
        planner = request.planner or context.settings.planner
        return replace(
            situation,
            problem=replace(situation.problem, timed_changes=timed),
            excluded=tuple(exclusion.step for exclusion in mission.exclusions.values()),
            # A needless step takes a robot seconds, which is worth a search of milliseconds.
            options=Options(
                planner, request.optimal, bool(improvement), improvement or None, thrifty=True
            ),
            time_limit=request.time_limit or situation.time_limit,
        ), origin

    def _timed_from(self, first: int, origin: float) -> tuple[TimedChange, ...]:
        objects = self._context.world.objects
        return tuple(
            TimedChange(max(timed.time - origin, 0.0), timed.change)
            for timed in self._context.timetable.changes[first:]
            if all(name in objects for name in changed_key(timed.change).arguments)
        )

    def _unknown_atoms(self, goal: Formula, constraints: tuple[Constraint, ...]) -> Iterator[Atom]:
        """Only those that something needs to be false: for the rest, not being true is enough."""
        world, usage, evaluator = self._context.world, self._context.usage, self._context.evaluator
        atoms, rest = [], []
        for part in conjuncts(goal):
            match part:
                case Not(Atom() as atom) if atom.predicate not in usage.domain.derived:
                    atoms.append(atom)
                case _:
                    rest.append(part)
        names = usage.falsity_matters | usage.negated(rest) | usage.names(formulas_of(constraints))
        atoms += (key for key in world.unknown() if isinstance(key, Atom) and key[0] in names)
        for name in sorted(names & usage.domain.predicates.keys()):
            if not world.is_closed(name):
                atoms += islice(world.atoms(name), MOST_CASES + 1)
                if len(atoms) > MOST_CASES:
                    message = f"more than {MOST_CASES:,} '{name}' facts may be unknown"
                    raise refusal(message, f"publish an observation that is a snapshot of '{name}'")
        return (atom for atom in atoms if evaluator.get(atom) is None)


def _assigned_by(table: TriangleTable, step: int) -> list[Fluent]:
    places = (rows[step] for rows in (table.starts, table.ends) if step in rows)
    return [fluent for place in places for fluent in table.rows[place].assigns]
