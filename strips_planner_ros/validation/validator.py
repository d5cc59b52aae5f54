"""Is a plan valid, and what does it cost?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import TOTAL_TIME
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.validation import blame
from strips_planner_ros.validation.simulation import InvalidPlanError, Simulation


@dataclass(frozen=True, slots=True)
class Verdict:
    """``cost`` is the metric's value, else the number of steps; None if the metric is undefined.

    ``step`` is the index, from 0, of the step that fails: None if it is the goal that does.
    ``time`` is when it fails, or the makespan. ``violations`` counts preferences by name.
    """

    valid: bool
    cost: float | None = None
    step: int | None = None
    reason: str = ""
    time: float = 0.0
    violations: Mapping[str, int] = field(default_factory=dict)


def validate(problem: Problem, plan: Plan, budget: Budget | None = None) -> Verdict:
    """Raises ``BudgetSpentError``, but not in its first few milliseconds."""
    return judge(Simulation(problem, plan, budget=budget))


class Validator:
    """For many plans in one world: it compiles each action once. Use it from one thread.

    Unless it ``counts_all``, it skips the preferences that the metric does not read.
    """

    def __init__(self, counts_all: bool = True) -> None:
        self._counts_all = counts_all
        self._last: Simulation | None = None

    def validate(self, problem: Problem, plan: Plan, budget: Budget | None = None) -> Verdict:
        earlier, self._last = self._last, None
        verdict = judge(simulation := Simulation(problem, plan, earlier, budget, self._counts_all))
        self._last = simulation
        return verdict


def judge(simulation: Simulation) -> Verdict:
    """Run it to its end, or to the first fault."""
    try:
        simulation.run()
    except InvalidPlanError as error:
        return Verdict(False, None, error.step, str(error), simulation.time)
    state, metric = simulation.state, simulation.problem.metric
    violations = dict(simulation.violations)
    cost = float(len(simulation.plan.steps))
    if metric:
        state.values.setdefault(TOTAL_TIME, simulation.makespan)
        cost = float(state.value(metric.expression, violations))
        if not math.isfinite(cost):
            reason = f"the metric is undefined{blame.values_in(state, metric.expression)}"
            return Verdict(True, None, None, reason, simulation.makespan, violations)
    return Verdict(True, cost, None, "", simulation.makespan, violations)
