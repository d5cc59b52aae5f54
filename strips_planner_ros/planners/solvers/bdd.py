"""Symbolic search over sets of states, which finds a cheapest plan."""

from strips_planner_ros.kernels.tables import ABSENT
from strips_planner_ros.model.errors import UnsupportedError
from strips_planner_ros.planners.planner import Ending, Request
from strips_planner_ros.planners.solvers.child import run_solver


def solve(request: Request) -> Ending:
    task = request.task
    varies = any(expression != ABSENT for expression in task.rules.cost_expressions)
    is_conditional = any(task.rules.costs.view()[task.operator_count :])
    has_fixed_costs = not (task.may_gain or varies or is_conditional)
    if not (has_fixed_costs and request.grounding.usage.is_exact):
        raise UnsupportedError(
            "the planner 'bdd' lacks costs that are negative or depend on the state; choose forward"
        )
    return run_solver("bdd_search", request, is_cheapest=True)
