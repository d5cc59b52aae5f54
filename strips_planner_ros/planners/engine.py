"""From a problem to a validated plan, keeping the grounding for the next request."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from strips_planner_ros.grounding.grounding import LastGrounding
from strips_planner_ros.kernels import library
from strips_planner_ros.kernels.meter import Monitor
from strips_planner_ros.model.budget import Budget, BudgetSpentError
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.outcome import Outcome, Status
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.planners.incumbent import Incumbent
from strips_planner_ros.planners.planner import Ending, Planner, Request
from strips_planner_ros.planners.registry import PLANNERS, check_fit, import_planners
from strips_planner_ros.task.task import Task
from strips_planner_ros.validation.validator import Validator

if TYPE_CHECKING:
    from strips_planner_ros.planners.temporal.planner import TemporalPlanner


def warm_up(
    on_compile: Callable[[], None] | None = None,
    planner: str | None = None,
    problem: Problem | None = None,
) -> None:
    """Load all kernels, or those that a planner needs. ``on_compile`` is told before compiling."""
    import_planners([planner] if planner else PLANNERS)
    if problem is None or problem.is_timed:
        import_module(f"{__package__}.temporal.planner")
        import_module(f"{__package__}.constraints.layer")
    library.load(list(library.KERNELS), on_compile)


class Engine:
    """Use it from one thread at a time.

    ``changing`` names predicates and functions that may change between requests though no action
    writes them. It saves a second grounding when they first do; answers are right without it.
    """

    def __init__(self, changing: Iterable[str] = ()) -> None:
        self._last = LastGrounding(changing)
        self._validator = Validator(counts_all=False)
        self._temporal: TemporalPlanner | None = None

    def solve(
        self, problem: Problem, options: Options | None = None, budget: Budget | None = None
    ) -> Outcome:
        options, budget = options or Options(), budget or Budget()
        check_fit(problem, options)
        incumbent = Incumbent(problem, options, budget, self._validator)
        try:
            ending = self._plan(problem, options, Monitor(budget), incumbent.offer)
        except BudgetSpentError as spent:
            return incumbent.outcome(spent.status, str(spent))
        except MemoryError:
            return incumbent.outcome(Status.OUT_OF_MEMORY, "the system refused more memory")
        finally:
            self._last.shed(budget)
            if self._temporal:
                self._temporal.shed(budget)
        if ending is Ending.PROVED and PLANNERS[options.planner].is_complete:
            reason = "no sequence of actions reaches the goal"
            return incumbent.outcome(Status.UNSOLVABLE, reason, is_proved=True)
        reason = f"'{options.planner}' found no plan, and cannot prove that there is none"
        return incumbent.outcome(Status.GAVE_UP, reason)

    def _plan(
        self, problem: Problem, options: Options, monitor: Monitor, offer: Callable[[Plan], None]
    ) -> Ending:
        """Time and trajectory constraints are compiled away; each layer maps plans back."""
        actions = problem.domain.actions.values()
        inner = self._search_with_time if problem.is_timed else self._search
        if problem.constraints or problem.domain.constraints or any(a.preferences for a in actions):
            from strips_planner_ros.planners.constraints import layer

            constrained = layer.solve_timed if problem.is_timed else layer.solve
            return constrained(problem, options, monitor, offer, inner)
        return inner(problem, options, monitor, offer)

    def _search_with_time(
        self, problem: Problem, options: Options, monitor: Monitor, offer: Callable[[Plan], None]
    ) -> Ending:
        from strips_planner_ros.planners.temporal.planner import TemporalPlanner

        self._temporal = self._temporal or TemporalPlanner(self._search)
        return self._temporal.solve(problem, options, monitor, offer)

    def _search(
        self, problem: Problem, options: Options, monitor: Monitor, offer: Callable[[Plan], None]
    ) -> Ending:
        statistics, entry = monitor.budget.statistics, PLANNERS[options.planner]
        minds_cost = options.optimal or options.anytime or options.thrifty or entry.is_optimal
        with statistics.grounding():
            grounding = self._last.of(problem, monitor)
            task = grounding.task(monitor, with_gains=minds_cost)
        if task is None:
            if options.trace:
                options.trace("the goal is out of reach even if no action deletes anything")
            if not entry.is_lifted:
                return Ending.PROVED
            task = Task()
        planner: Planner = import_module(entry.path).solve

        def report(operators: Sequence[int]) -> None:
            offer(Plan(tuple(grounding.steps(task, operators))))

        with statistics.searching(task.fact_count, task.operator_count):
            return planner(Request(task, grounding, options, monitor, report, offer))
