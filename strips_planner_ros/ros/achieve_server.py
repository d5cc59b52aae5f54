"""The ``~/achieve`` action: goals in, feedback and one result out."""

import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from strips_planner_ros.action import Achieve
from strips_planner_ros.execution.commands import Command, GoalEnded, StepStatus
from strips_planner_ros.execution.events import GoalCancelled, GoalRequested
from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.model.errors import ModelError
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.conversions import goal_from, reason_of, result_msg
from strips_planner_ros.ros.driver import Driver
from strips_planner_ros.ros.inbox import Inbox
from strips_planner_ros.ros.worker import UnavailableError

_MOST_UNANSWERED = 1000
_UNDER_WAY = {StepStatus.RUNNING, StepStatus.CANCELLING, StepStatus.CONFIRMING}
_BEHIND = (StepStatus.SUCCEEDED, StepStatus.SKIPPED)


@dataclass
class _Goal:
    """It may have its ``result`` before rclpy gives it a ``handle``."""

    request: Achieve.Goal
    driver: Driver | None = None
    handle: ServerGoalHandle | None = None
    result: Future = field(default_factory=Future)

    def end(self, result: Achieve.Result) -> None:
        if not self.result.done():
            self.result.set_result(result)


class AchieveServer:
    """Even a bad goal is accepted, and then aborted: a rejection cannot carry a reason."""

    def __init__(
        self,
        node: Node,
        inbox: Inbox,
        active_driver: Callable[[], Driver],
        complete: Callable[[str, Achieve.Result], Awaitable[None]],
    ) -> None:
        self._active_driver, self._complete = active_driver, complete
        self._inbox = inbox
        self._goals: dict[str, _Goal] = {}
        self._server = ActionServer(
            node,
            Achieve,
            "~/achieve",
            self._execute,
            goal_callback=self._on_goal,
            cancel_callback=self._on_cancel,
            callback_group=ReentrantCallbackGroup(),
            goal_service_qos_profile=qos.REQUESTS,
            result_service_qos_profile=qos.REQUESTS,
            cancel_service_qos_profile=qos.REQUESTS,
        )

    def follow(self, commands: Sequence[Command], executive: Executive, news: str) -> None:
        for command in commands:
            if isinstance(command, GoalEnded) and command.goal_id in self._goals:
                self._goals[command.goal_id].end(result_msg(command))
        if (goal := self._goals.get(executive.goal_id)) and goal.handle:
            goal.handle.publish_feedback(_feedback(executive, news))

    def abandon(self, reason: str) -> None:
        for goal in self._goals.values():
            goal.end(Achieve.Result(code=Achieve.Result.DEACTIVATED, reason=reason))

    async def _on_goal(self, request: Achieve.Goal) -> GoalResponse:
        self._forget_unanswered()
        goal_id = uuid.uuid4().hex
        goal = self._goals[goal_id] = _Goal(request)
        try:
            event = goal_from(goal_id, request)
            written = await self._inbox.in_turn(partial(self._begin, goal, event))
            await written
        except ModelError as error:
            goal.end(Achieve.Result(code=Achieve.Result.INVALID_GOAL, reason=reason_of(error)))
        except Exception as error:
            reason = str(error) if isinstance(error, UnavailableError) else f"error: {error!r}"
            goal.end(Achieve.Result(code=Achieve.Result.UNAVAILABLE, reason=reason))
            if goal.driver and goal.driver.executive.goal_id == goal_id:
                goal.driver.tell(GoalCancelled(goal_id))
        return GoalResponse.ACCEPT

    def _begin(self, goal: _Goal, event: GoalRequested) -> Awaitable[object]:
        goal.driver = self._active_driver()
        return goal.driver.commit(event)

    def _forget_unanswered(self) -> None:
        """A goal whose client left before the acceptance never gets a handle."""
        for goal_id in list(self._goals)[:-_MOST_UNANSWERED]:
            if self._goals[goal_id].result.done() and not self._goals[goal_id].handle:
                del self._goals[goal_id]

    async def _execute(self, handle: ServerGoalHandle) -> Achieve.Result:
        goal_id = self._id_of(handle)
        goal = self._goals[goal_id]
        goal.handle = handle
        if goal.driver and goal.driver.executive.goal_id == goal_id:
            handle.publish_feedback(_feedback(goal.driver.executive, "the goal is accepted"))
        result = await goal.result
        del self._goals[goal_id]
        await self._complete(goal.request.goal, result)
        if result.code == Achieve.Result.ACHIEVED:
            handle.succeed()
        elif result.code == Achieve.Result.CANCELLED and handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        goal_id = self._id_of(handle)
        if (goal := self._goals.get(goal_id)) and goal.driver:
            goal.driver.tell(GoalCancelled(goal_id))
        return CancelResponse.ACCEPT

    def _id_of(self, handle: ServerGoalHandle) -> str:
        goals = self._goals.items()
        return next((goal_id for goal_id, goal in goals if goal.request is handle.request), "")


def _feedback(executive: Executive, news: str) -> Achieve.Feedback:
    feedback = Achieve.Feedback(state=executive.phase.value, message=news)
    plan = executive.plan_view()
    if plan.goal_id == executive.goal_id:
        running = compress(plan.steps, map(_UNDER_WAY.__contains__, plan.statuses))
        feedback.running = [step.name for step in running]
        feedback.steps_done = sum(map(plan.statuses.count, _BEHIND))
        feedback.steps_total, feedback.revision = len(plan.steps), plan.revision
    return feedback
