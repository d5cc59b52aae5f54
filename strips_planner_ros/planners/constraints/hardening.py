"""Looks for a good set of preferences to treat as hard.

A planner that only sees penalties at the end of a plan is nearly blind. With preferences as goals
it has its heuristics back, so we search over sets of them, with a short search for each.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from strips_planner_ros.kernels.meter import Monitor
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.model.substitution import counted_preferences, leaves
from strips_planner_ros.planners.constraints.compilation import (
    Switched,
    instance_count,
)
from strips_planner_ros.planners.constraints.stated import Stated
from strips_planner_ros.planners.planner import Ending
from strips_planner_ros.planners.ration import Inner, Ration
from strips_planner_ros.validation.simulation import Simulation
from strips_planner_ros.validation.trajectory import Instance, all_bindings
from strips_planner_ros.validation.validator import judge

#: Instances of a preference that has more than this become known when a plan violates them.
_MOST_KNOWN_AT_ONCE = 200
_TOLERANCE = 1e-9


@dataclass(frozen=True, slots=True)
class Trial:
    """A valid plan. ``cost`` is to be minimised, and ``penalty`` is what ``violated`` add to it."""

    plan: Plan
    cost: float
    penalty: float
    violated: frozenset[Instance]


class Hardening:
    """``on_better`` is told of each plan that is the best so far. ``spent`` counts effort."""

    def __init__(
        self,
        compilation: Switched | Stated,
        problem: Problem,
        options: Options,
        monitor: Monitor,
        inner: Inner,
    ) -> None:
        assert problem.metric
        self._compilation, self._problem, self._metric = compilation, problem, problem.metric
        self._options = Options(options.planner)
        self._monitor, self._inner = monitor, inner
        self._constraints = problem.domain.constraints + problem.constraints
        self._random = random.Random(0)
        metric = compilation.problem.metric
        self._has_costs = bool(metric and any(leaves(metric.expression)))
        self._name_weights: dict[str, float] = {}
        self._weights: dict[Instance, float] = {}
        #: For each set that had no plan, the effort that was tried: infinite if more is no use.
        self._failures: dict[frozenset[Instance], float] = {}
        self._impossible: set[frozenset[Instance]] = set()
        self.best: Trial | None = None
        self.on_better: Callable[[Plan], None] = lambda plan: None
        self.effort = math.inf
        self.spent = 0

    def start(self) -> Ending:
        """Find any plan, ignoring the preferences."""
        self._attempt(frozenset())
        self.effort = 4 + 2 * self.spent
        return Ending.PROVED if frozenset() in self._impossible else Ending.FINISHED

    def is_perfect(self) -> bool:
        """Whether nothing but preferences counts, and each violated one is proved impossible."""
        assert self.best
        alone = (frozenset([instance]) for instance in self.best.violated)
        return not self._has_costs and self._impossible.issuperset(alone)

    def build(self, allowance: float) -> None:
        """Go through the preferences, dearest first, and keep each that fits with those before."""
        assert self.best
        self._current = self._extend(
            self.best, self._ranked(self._weights, 0.0), math.inf, allowance
        )

    def move(self) -> None:
        """Put a few violated preferences first, and see what becomes of the rest."""
        assert self.best
        current, draw = self._current, self._random
        kept = [instance for instance in self._weights if instance not in current.violated]
        open_ = [i for i in self._weights if i in current.violated and not self._has_failed({i})]
        targets = self._ranked(open_, 2.0)[: draw.choice((1, 1, 2, 3, 5))]
        start: Trial | None = current
        if self._has_costs and draw.random() < 0.5:
            kept = self._ranked(kept, 2.0)[: max(len(kept) - draw.choice((0, 1, 1, 2, 3)), 0)]
            start = self._attempt(frozenset(kept), improve=True)
        if start is not None:
            slack = sum(self._weights[instance] for instance in targets)
            order = targets[:1] + self._ranked(kept + targets[1:], 0.5)
            found = self._extend(start, order, slack, math.inf)
            if found.cost <= current.cost + _TOLERANCE:
                self._current = found
        if self.best.cost < self._current.cost:
            self._current = self.best
        self.spent += 1
        self._monitor.budget.check()

    def _ranked(
        self, instances: "Sequence[Instance] | dict[Instance, float]", noise: float
    ) -> list[Instance]:
        draw = self._random.lognormvariate
        return sorted(instances, key=lambda instance: -self._weights[instance] * draw(0.0, noise))

    def _extend(self, trial: Trial, order: list[Instance], slack: float, allowance: float) -> Trial:
        """Harden whole stretches of ``order``, and halve those that fail.

        It stops once it has given up more weight than ``slack``.
        """
        hard: frozenset[Instance] = frozenset()
        stretches, stop = [order], self.spent + allowance
        while stretches and slack >= 0.0 and self.spent < stop:
            stretch = stretches.pop()
            found: Trial | None = trial
            if gain := sum(self._weights[i] for i in stretch if i in trial.violated):
                found = self._attempt(hard.union(stretch))
            if found and found.cost - found.penalty <= trial.cost - trial.penalty + gain:
                trial, hard = found, hard.union(stretch)
            elif len(stretch) > 1:
                middle = len(stretch) // 2
                stretches += stretch[middle:], stretch[:middle]
            else:
                slack -= gain
        return trial

    def _has_failed(self, wanted: "set[Instance] | frozenset[Instance]") -> bool:
        return any(e >= self.effort and part <= wanted for part, e in self._failures.items())

    def _attempt(self, wanted: frozenset[Instance], improve: bool = False) -> Trial | None:
        if self._has_failed(wanted):
            return None
        problem = self._compilation.demanding(
            [i for i in self._weights if i in wanted], self._weights
        )
        plans: list[Plan] = []
        ration = Ration(self._monitor, self.effort)
        ending = ration.run(
            self._inner, problem, replace(self._options, anytime=improve), plans.append
        )
        self.spent += ration.spent + 1
        trial = self._judge(self._compilation.restore(plans[-1])) if plans else None
        if ending is Ending.PROVED and not plans:
            self._impossible.add(wanted)
        if trial is None:
            self._failures[wanted] = self.effort if ending is None else math.inf
        elif self.best is None or trial.cost < self.best.cost - _TOLERANCE:
            self.best = trial
            self.on_better(trial.plan)
        return trial

    def _judge(self, plan: Plan) -> Trial | None:
        budget = self._monitor.budget.with_grace()
        simulation = Simulation(self._problem, plan, budget=budget, counts_all=False)
        verdict = judge(simulation)
        if not verdict.valid:
            return None
        if self.best is None:
            self._weigh(simulation)
        trajectory = simulation.trajectory
        violated = trajectory.violated if trajectory else []
        wishes = simulation.violations - (trajectory.violations if trajectory else Counter())
        found = [*violated, *(Instance(name, ()) for name in wishes)]
        weights = {i: w for i in found if (w := self._name_weights.get(self._name_of(i), 0.0)) > 0}
        self._weights |= weights
        sign = -1.0 if self._metric.maximize else 1.0
        cost = math.inf if verdict.cost is None else sign * verdict.cost
        penalty = sum(w for i, w in weights.items() if isinstance(i.constraint, int))
        return Trial(plan, cost, penalty, frozenset(weights))

    def _name_of(self, instance: Instance) -> str:
        key = instance.constraint
        return key if isinstance(key, str) else self._constraints[key].preference or ""

    def _weigh(self, simulation: Simulation) -> None:
        """A preference's weight is what one violation adds to the metric of the first plan."""
        problem, expression, value = self._problem, self._metric.expression, simulation.state.value
        sign = -1.0 if self._metric.maximize else 1.0
        for name in counted_preferences(problem):
            self._name_weights[name] = sign * (value(expression, {name: 1}) - value(expression))
        for index, constraint in enumerate(self._constraints):
            weight = self._name_weights.get(constraint.preference or "", 0.0)
            if weight > 0 and instance_count(problem, constraint.variables) <= _MOST_KNOWN_AT_ONCE:
                for binding in all_bindings(problem, constraint.variables, {}):
                    self._weights[Instance(index, tuple(binding.values()))] = weight
