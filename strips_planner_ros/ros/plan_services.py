"""``~/plan`` and ``~/validate``, on the believed world or on PDDL text. Neither moves anything."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from threading import Event
from typing import Any

from rclpy.node import Node

from strips_planner_ros.execution.guards import validate_surely
from strips_planner_ros.execution.mission import with_goal
from strips_planner_ros.execution.replanner import Replanner
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.execution.situation import Situation
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.errors import Source, UnsupportedError, refusal
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.outcome import Outcome, Status
from strips_planner_ros.model.problem import Domain
from strips_planner_ros.pddl.reader import parse_domain, parse_plan, parse_problem
from strips_planner_ros.ros.conversions import improvement_from, plan_response
from strips_planner_ros.ros.driver import Driver
from strips_planner_ros.ros.inbox import Inbox
from strips_planner_ros.ros.limits import check_size, checked_planner, checked_seconds
from strips_planner_ros.ros.services import offer
from strips_planner_ros.ros.worker import GaveWayError, Worker
from strips_planner_ros.srv import GetPlan, Validate

# Reading cannot give way to a mission's search, so a longer text is read by the clerk.
_MOST_READ_BY_WORKER = 50_000


class PlanServices:
    """Plans are made by ``worker``; ``clerk`` checks them, so a check never waits for a search."""

    def __init__(
        self,
        node: Node,
        inbox: Inbox,
        driver: Callable[[], Driver],
        settings: Callable[[], Settings],
        worker: Worker,
        clerk: Worker,
    ) -> None:
        self._clock = node.get_clock()
        self._inbox = inbox
        self._driver = driver
        self._settings = settings
        self._worker = worker
        self._clerk = clerk
        # Tasks sent as text must not push the mission's ground task out of its engine.
        self._text_replanner = cache(Replanner)
        offer(node, GetPlan, "~/plan", self._plan)
        offer(node, Validate, "~/validate", self._validate)

    async def _situation_for(self, request: Any) -> Callable[[], Situation]:
        """The world is copied now, on the executor. Text is parsed by whoever calls the result."""
        check_size([request.goal, request.domain, request.problem])
        if request.problem:
            domain = request.domain or self._driver().problem.domain
            return lru_cache(partial(_read_situation, domain, request.problem, request.goal))
        if request.domain:
            raise refusal("a domain was sent without a problem")
        situation = await self._inbox.in_turn(
            lambda: self._driver().executive.situation(request.goal)
        )
        return lambda: situation

    async def _plan(self, request: GetPlan.Request) -> GetPlan.Response:
        started, settings = time.monotonic(), self._settings()
        seconds = checked_seconds("time_limit", request.time_limit) or settings.planning_time_limit
        options = _options(request, settings)
        read_situation = await self._situation_for(request)
        if len(request.domain) + len(request.problem) > _MOST_READ_BY_WORKER:
            await self._clerk.request(lambda _: read_situation())
        replanner = self._text_replanner() if request.problem else self._driver().replanner
        stamp = self._clock.now().to_msg()

        def solve(cancel: Event) -> GetPlan.Response:
            situation = replace(
                read_situation(),
                options=options,
                time_limit=max(started + seconds - time.monotonic(), 1e-9),
                memory_limit=settings.planning_memory_limit,
            )
            try:
                outcome = replanner.solve(situation, cancel)
            except UnsupportedError as error:
                outcome = Outcome(Status.GAVE_UP, reason=str(error))
            if outcome.status is Status.CANCELLED:
                raise GaveWayError
            goal = request.goal or str(situation.problem.goal)
            return plan_response(outcome, goal, stamp, time.monotonic() - started)

        return await self._worker.request(solve)

    async def _validate(self, request: Validate.Request) -> Validate.Response:
        check_size([request.plan])
        read_situation = await self._situation_for(request)

        settings = self._settings()

        def check(cancel: Event) -> Validate.Response:
            budget = Budget(settings.planning_time_limit, settings.planning_memory_limit, cancel)
            situation = read_situation()
            plan = parse_plan(Source("plan", request.plan), situation.problem)
            verdict = validate_surely(situation, plan, budget)
            return Validate.Response(
                success=True,
                valid=verdict.valid,
                reason=verdict.reason,
                step=0 if verdict.step is None else verdict.step + 1,
                cost=float(verdict.cost or 0.0),
            )

        return await self._clerk.request(check)


def _options(request: GetPlan.Request, settings: Settings) -> Options:
    improvement = improvement_from(request.improvement_time)
    if improvement is None:
        improvement = settings.improvement_time
    return Options(
        planner=checked_planner(request.planner or settings.planner),
        optimal=request.optimal,
        anytime=improvement > 0.0 and not request.optimal,
        improvement_time=improvement or None,
    )


def _read_situation(domain: Domain | str, problem_text: str, goal_text: str) -> Situation:
    if isinstance(domain, str):
        domain = _read_domain(domain)
    problem = parse_problem(Source("problem", problem_text), domain)
    return Situation(with_goal(problem, goal_text))


@lru_cache(maxsize=1)
def _read_domain(text: str) -> Domain:
    """The same text gives the same object, by which the engine knows that it need not ground."""
    return parse_domain(Source("domain", text))
