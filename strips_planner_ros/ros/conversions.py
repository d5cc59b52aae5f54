"""Messages to the core's values, and back."""

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from strips_planner_ros import msg
from strips_planner_ros.action import Achieve
from strips_planner_ros.execution.commands import (
    Command,
    GoalEnded,
    StepStatus,
)
from strips_planner_ros.execution.events import GoalRequested, Observed, Updated
from strips_planner_ros.execution.news import news_of
from strips_planner_ros.execution.reading import explained
from strips_planner_ros.execution.views import Health, PlanView
from strips_planner_ros.model.errors import ModelError, refusal
from strips_planner_ros.model.outcome import Outcome, Status
from strips_planner_ros.model.plan import Step
from strips_planner_ros.ros.limits import (
    check_size,
    check_statement,
    checked_name,
    checked_planner,
    checked_seconds,
)
from strips_planner_ros.srv import GetPlan, UpdateWorld


def reason_of(error: Exception) -> str:
    return explained(error) if isinstance(error, ModelError) else str(error)


def observed_from(message: msg.Observation) -> Observed:
    check_statement(
        message.facts,
        message.unknown,
        message.objects,
        message.removed_objects,
        message.snapshot_of,
    )
    return Observed(
        facts=tuple(message.facts),
        unknown_facts=tuple(message.unknown),
        objects=tuple(message.objects),
        removed_objects=tuple(message.removed_objects),
        source=checked_name("source", message.source),
        stamp=message.stamp.sec + message.stamp.nanosec / 1e9,
        confidence=message.confidence,
        covers=tuple(message.snapshot_of),
        lifetime=checked_seconds("lifetime", message.lifetime),
    )


def updated_from(request: UpdateWorld.Request) -> Updated:
    check_statement(request.facts, request.unknown, request.objects, request.removed_objects)
    return Updated(
        facts=tuple(request.facts),
        unknown_facts=tuple(request.unknown),
        objects=tuple(request.objects),
        removed_objects=tuple(request.removed_objects),
    )


def goal_from(goal_id: str, goal: Achieve.Goal) -> GoalRequested:
    check_size([goal.goal])
    # A field that someone forgot to fill must not start the problem's own goal.
    if not goal.goal.strip():
        raise refusal("the goal is empty: give it as PDDL text, such as (at box1 room2)")
    return GoalRequested(
        goal_id,
        goal.goal,
        wait=checked_seconds("wait", goal.wait),
        time_limit=checked_seconds("time_limit", goal.time_limit),
        deadline=checked_seconds("deadline", goal.deadline),
        optimal=goal.optimal,
        planner=goal.planner and checked_planner(goal.planner),
        improvement_time=improvement_from(goal.improvement_time),
    )


def improvement_from(seconds: float) -> float | None:
    """None leaves it to the node's parameter."""
    return None if seconds < 0.0 else checked_seconds("improvement_time", seconds)


def result_msg(ended: GoalEnded) -> Achieve.Result:
    return Achieve.Result(
        code=getattr(Achieve.Result, ended.result.name),
        reason=ended.reason,
        dispatches=ended.dispatches,
        replans=ended.replans,
        searches=ended.searches,
    )


def step_msg(step: Step) -> msg.PlanStep:
    return msg.PlanStep(
        action=step.action,
        arguments=step.arguments,
        start=float(step.start or 0.0),
        duration=float(step.duration or 0.0),
    )


def status_code(status: StepStatus) -> int:
    return int(getattr(msg.PlanStep, status.name))


def plan_response(outcome: Outcome, goal: str, stamp: Time, seconds: float) -> GetPlan.Response:
    code = "UNAVAILABLE" if outcome.status is Status.CANCELLED else outcome.status.name
    response = GetPlan.Response(
        code=getattr(GetPlan.Response, code), reason=outcome.reason, planning_time=seconds
    )
    if (plan := outcome.plan) is not None:
        steps = list(map(step_msg, plan.steps))
        response.plan = msg.Plan(stamp=stamp, goal=goal, steps=steps, cost=float(plan.cost or 0.0))
        response.success, response.text, response.optimal = True, str(plan), outcome.optimal
    return response


def event_msg(command: Command, plan: PlanView) -> msg.Event | None:
    news = news_of(command, plan)
    return news and msg.Event(**news._asdict())


def status_msg(node_name: str, health: Health) -> DiagnosticStatus:
    return DiagnosticStatus(
        level=getattr(DiagnosticStatus, health.level.name),
        name=f"{node_name}: {health.name}",
        message=health.message,
        hardware_id=node_name,
        values=[KeyValue(key=key, value=value) for key, value in health.values],
    )
