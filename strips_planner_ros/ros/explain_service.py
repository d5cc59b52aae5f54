"""``~/explain``, and the cause that goes with a goal for which there was no plan."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from rclpy.node import Node

from strips_planner_ros.action import Achieve
from strips_planner_ros.analysis.explanation import BRIEF_TIME_LIMIT, Explanation, explain
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.model.errors import ModelError, refusal
from strips_planner_ros.model.outcome import Status
from strips_planner_ros.ros.driver import Driver
from strips_planner_ros.ros.limits import check_size, checked_seconds
from strips_planner_ros.ros.services import offer
from strips_planner_ros.ros.worker import GaveWayError, UnavailableError, Worker
from strips_planner_ros.srv import Explain

_WITHOUT_PLAN = (Achieve.Result.UNSOLVABLE, Achieve.Result.GAVE_UP, Achieve.Result.UNKNOWN_FACTS)
_NO_FAILURE = (Achieve.Result.ACHIEVED, Achieve.Result.CANCELLED, Achieve.Result.PREEMPTED)


class ExplainService:
    """Explanations wait on the planning worker, so a mission's search goes first."""

    def __init__(
        self,
        node: Node,
        driver: Callable[[], Driver],
        settings: Callable[[], Settings],
        worker: Worker,
    ) -> None:
        self._driver, self._settings, self._worker = driver, settings, worker
        self._last_failure: tuple[str, str] | None = None
        offer(node, Explain, "~/explain", self._explain)

    async def complete(self, goal: str, result: Achieve.Result) -> None:
        """Add the cause to a result, unless that would have to wait for other work."""
        if result.code not in _NO_FAILURE:
            self._last_failure = goal, result.reason
        if result.code in _WITHOUT_PLAN and self._worker.is_idle():
            with suppress(ModelError, UnavailableError):
                found = await self._find(goal, BRIEF_TIME_LIMIT)
                if found.status is not Status.SOLVED:
                    result.reason, result.changes = (
                        f"{result.reason}; {found.brief()}",
                        found.changes,
                    )

    async def _explain(self, request: Explain.Request) -> Explain.Response:
        check_size([request.goal])
        seconds = checked_seconds("time_limit", request.time_limit)
        goal, preamble = request.goal, ""
        if not goal.strip():
            if self._last_failure is None:
                raise refusal("no goal was given, and none has failed")
            goal, reason = self._last_failure
            preamble = f"{goal} failed: {reason}\nas the world is now, "
        found = await self._find(goal, seconds or self._settings().planning_time_limit)
        return Explain.Response(
            success=True,
            reason=f"{preamble}{found}",
            changes=found.changes,
            finished=found.finished,
        )

    async def _find(self, goal: str, seconds: float) -> Explanation:
        problem = self._driver().executive.situation(goal).problem
        deadline, megabytes = time.monotonic() + seconds, self._settings().planning_memory_limit

        def work(cancel: Event) -> Explanation:
            left = max(deadline - time.monotonic(), 1e-9)
            found = explain(problem, left, cancel, memory_limit=megabytes)
            if cancel.is_set() and not found.finished:
                raise GaveWayError
            return found

        return await self._worker.request(work)
