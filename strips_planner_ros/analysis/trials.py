"""Tries changed versions of a problem, each for a while, within one time limit."""

import time
from collections.abc import Sequence

from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import Change
from strips_planner_ros.model.outcome import Outcome
from strips_planner_ros.model.problem import Problem, changed
from strips_planner_ros.planners.engine import Engine


class Trials:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self._engine = Engine()

    def forget(self) -> None:
        """The engine provides for every fact that it has seen, which slows later trials."""
        self._engine = Engine()

    def run(self, problem: Problem, seconds: float) -> Outcome:
        """Raises ``BudgetSpentError`` when the whole time is up."""
        self.budget.check()
        limit = min(seconds, self.budget.deadline - time.monotonic())
        return self._engine.solve(
            problem, budget=Budget(limit, self.budget.memory_limit, self.budget.cancel)
        )

    def having(self, changes: Sequence[Change], seconds: float) -> Outcome:
        return self.run(changed(self.problem, changes), seconds)
