"""What each step of a plan gives to which later step or goal."""

from typing import NamedTuple

from strips_planner_ros.model.formulas import Atom, literal
from strips_planner_ros.model.plan import Plan
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.validation.ordering import relax


class Gift(NamedTuple):
    """Steps count from 0. None is the initial state or a timed change, or else the goal."""

    giver: int | None
    atom: Atom
    truth: bool
    taker: int | None

    @property
    def literal(self) -> str:
        return str(literal(self.atom, self.truth))


def gifts(problem: Problem, plan: Plan, with_static: bool = False) -> list[Gift]:
    """The plan's causal links. Raises ``InvalidPlanError``."""
    ordering = relax(problem, plan, fixed=frozenset() if with_static else None)
    steps = [None if kind == "timed" else index for _, kind, index in ordering.happenings]
    found = (
        Gift(None if p is None else steps[p], atom, truth, None if c is None else steps[c])
        for p, atom, truth, c in ordering.links
    )
    return [gift for gift in dict.fromkeys(found) if gift.giver != gift.taker or gift.giver is None]


def reasons(problem: Problem, plan: Plan) -> list[list[str]]:
    """For each step, what it is there for."""
    found: list[list[str]] = [[] for _ in plan.steps]
    for gift in gifts(problem, plan):
        if gift.giver is not None:
            taker = (
                "the goal"
                if gift.taker is None
                else f"step {gift.taker + 1}, {plan.steps[gift.taker].name}"
            )
            found[gift.giver].append(f"gives {gift.literal} to {taker}")
    return [lines or ["gives no fact that is needed; it may change a number"] for lines in found]
