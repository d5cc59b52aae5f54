"""The best plan so far. The validator checks every plan on its way in."""

import dataclasses
import threading
import time

from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.outcome import Outcome, Status
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.validation.validator import Validator


class Incumbent:
    def __init__(
        self, problem: Problem, options: Options, budget: Budget, validator: Validator
    ) -> None:
        self._validator = validator
        self._problem, self._options, self._budget = problem, options, budget
        self._sign = -1.0 if problem.metric and problem.metric.maximize else 1.0
        self._plan: Plan | None = None
        self._rejection = ""
        self._lock = threading.Lock()

    def offer(self, plan: Plan) -> None:
        with self._lock:
            started = time.perf_counter()
            verdict = self._validator.validate(self._problem, plan, self._budget.with_grace())
            self._budget.statistics.validate_seconds += time.perf_counter() - started
            if not verdict.valid:
                self._rejection = f"the validator refused the plan that was found: {verdict.reason}"
            elif self._is_better(verdict.cost):
                if self._plan is None and self._options.improvement_time is not None:
                    enough = time.monotonic() + self._options.improvement_time
                    self._budget.deadline = min(self._budget.deadline, enough)
                self._plan = dataclasses.replace(plan, cost=verdict.cost)
                if self._options.on_plan:
                    self._options.on_plan(self._plan)

    def _is_better(self, cost: float | None) -> bool:
        if self._plan is None or self._plan.cost is None:
            return True
        return cost is not None and self._sign * cost < self._sign * self._plan.cost

    def outcome(self, status: Status, reason: str, is_proved: bool = False) -> Outcome:
        """``status`` and ``reason`` stand if there is no plan, or no proof where one was asked."""
        statistics = self._budget.statistics
        if self._plan is not None:
            is_optimal = is_proved and not self._rejection
            if is_optimal or not self._options.optimal or self._options.anytime:
                return Outcome(Status.SOLVED, self._plan, is_optimal, statistics=statistics)
        if self._rejection:
            status, reason = Status.GAVE_UP, self._rejection
        return Outcome(status, reason=reason, statistics=statistics)
