"""Turns a plan of one step after the other into a parallel one."""

from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.plan import Plan, Step
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.planners.temporal.durations import SEPARATION
from strips_planner_ros.validation.ordering import relax


def schedule(problem: Problem, plan: Plan, budget: Budget | None = None) -> Plan:
    """Each step starts as early as the order that it needs allows. Raises ``InvalidPlanError``."""
    ordering = relax(problem, plan, separated=True, budget=budget)
    offsets = [
        (plan.steps[index].duration or 0.0) if kind == "end" else 0.0
        for _, kind, index in ordering.happenings
    ]
    starts = [0.0] * len(plan.steps)
    for event, (_, _, step) in enumerate(ordering.happenings):
        for earlier in ordering.predecessors[event]:
            other = ordering.happenings[earlier].index
            if other != step:
                gap = SEPARATION * ((earlier, event) in ordering.apart)
                time = starts[other] + offsets[earlier] + gap
                starts[step] = max(starts[step], time - offsets[event])
    return in_time_order(
        [step._replace(start=s) for step, s in zip(plan.steps, starts, strict=True)]
    )


def in_time_order(steps: list[Step]) -> Plan:
    """Sums of decimals come out as decimals again."""
    tidy = [step._replace(start=round(step.start or 0.0, 10)) for step in steps]
    return Plan(tuple(sorted(tidy, key=lambda step: step.start or 0.0)))
