"""Answers the executive's requests for plans, cheapest way first. It belongs to one thread."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from threading import Event

from strips_planner_ros.execution.commands import LearnPlan, RequestPlan
from strips_planner_ros.execution.events import Method, PlanningEnded
from strips_planner_ros.execution.guards import Guards, Needed
from strips_planner_ros.execution.macros import MacroStore
from strips_planner_ros.execution.repair import bridged, find_gap, timed_in_series
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.execution.situation import Situation
from strips_planner_ros.execution.usage import Usage
from strips_planner_ros.model.budget import Budget, BudgetSpentError
from strips_planner_ros.model.errors import ModelError, UnsupportedError
from strips_planner_ros.model.outcome import Outcome, Status
from strips_planner_ros.model.plan import Plan, Step
from strips_planner_ros.model.problem import Domain, Problem
from strips_planner_ros.planners.engine import Engine, warm_up
from strips_planner_ros.validation.validator import validate

# A bridge is short, or not worth having: this many steady seconds, or a tenth of the limit.
_REPAIR_TIME = 0.5
_MOST_MACROS_VALIDATED = 4
# The domain as it is, and as it was last guarded.
_MOST_ENGINES = 2


class _Resident:
    """A guarded domain, with the engine that keeps its ground task."""

    def __init__(self, domain: Domain, needed: Needed, changing: frozenset[str]) -> None:
        self.source, self.changing = domain, changing
        self.guards, self.usage = Guards(domain, needed), Usage(domain)
        self.engine = Engine(changing | self.guards.names)


class Replanner:
    def __init__(self, settings: Settings | None = None) -> None:
        warm_up()  # Compiling must not count against a search's time limit.
        self.macros = MacroStore((settings or Settings()).macro_capacity)
        self._residents: dict[Needed, _Resident] = {}
        self._latest: tuple[int, Problem, tuple[Step, ...]] | None = None

    def solve(self, situation: Situation, cancel: Event | None = None) -> Outcome:
        """By full search. Raises ``UnsupportedError``."""
        resident = self._resident(situation)
        budget = Budget(situation.time_limit, situation.memory_limit, cancel)
        return resident.engine.solve(resident.guards.problem(situation), situation.options, budget)

    def answer(self, request: RequestPlan, cancel: Event | None = None) -> PlanningEnded:
        """Never raises: the executive waits for an answer, and the robot with it."""
        assert request.situation
        try:
            ended = self._answer(request.request_id, request.situation, cancel)
        except (UnsupportedError, ModelError) as error:
            return PlanningEnded(request.request_id, Status.GAVE_UP, reason=str(error))
        except BudgetSpentError as spent:
            return PlanningEnded(request.request_id, spent.status, reason=str(spent))
        except MemoryError:
            return PlanningEnded(request.request_id, Status.OUT_OF_MEMORY, reason="memory ran out")
        except Exception as error:
            logging.getLogger(__name__).exception("The planner failed")
            reason = f"the planner failed: {error!r}"
            return PlanningEnded(request.request_id, Status.GAVE_UP, reason=reason)
        if ended.method is Method.SEARCH:
            self._latest = request.request_id, request.situation.problem, ended.steps
        return ended

    def learn(self, command: LearnPlan) -> None:
        if self._latest and self._latest[0] == command.request_id:
            self.macros.learn(*self._latest[1:])
        self._latest = None

    def _answer(self, request_id: int, situation: Situation, cancel: Event | None) -> PlanningEnded:
        problem, searches = situation.problem, 0
        if situation.use_macros and not problem.timed_changes:
            for macro, steps in islice(self.macros.instances(problem), _MOST_MACROS_VALIDATED):
                if plan := self._validated(situation, steps, cancel):
                    self.macros.keep(macro)
                    return _solved(request_id, plan, Method.MACRO, searches)
        if situation.remainder and (gap := find_gap(situation, self._resident(situation).usage)):
            searches += 1
            limit = min(_REPAIR_TIME, (situation.time_limit or 10 * _REPAIR_TIME) / 10)
            bridge = self.solve(replace(situation, problem=gap.problem, time_limit=limit), cancel)
            for repaired in bridged(gap, bridge.plan) if bridge.plan else ():
                if plan := self._validated(situation, repaired, cancel):
                    return _solved(request_id, plan, Method.REPAIR, searches)
        outcome = self.solve(situation, cancel)
        if outcome.status is Status.SOLVED and outcome.plan:
            return _solved(request_id, outcome.plan, Method.SEARCH, searches + 1)
        return PlanningEnded(
            request_id, outcome.status, reason=outcome.reason, searches=searches + 1
        )

    def _validated(
        self, situation: Situation, steps: Sequence[Step], cancel: Event | None
    ) -> Plan | None:
        budget = Budget(situation.time_limit, situation.memory_limit, cancel)
        plan = Plan(timed_in_series(steps))
        verdict = validate(self._resident(situation).guards.problem(situation), plan, budget)
        return replace(plan, cost=verdict.cost) if verdict.valid else None

    def _resident(self, situation: Situation) -> _Resident:
        needed, domain = Needed.by(situation), situation.problem.domain
        resident = self._residents.pop(needed, None)
        if not resident or resident.source is not domain or resident.changing != situation.changing:
            resident = _Resident(domain, needed, situation.changing)
        self._residents[needed] = resident
        if len(self._residents) > _MOST_ENGINES:
            del self._residents[next(iter(self._residents))]
        return resident


def _solved(request_id: int, plan: Plan, method: Method, searches: int) -> PlanningEnded:
    return PlanningEnded(request_id, Status.SOLVED, plan.steps, method, "", plan.cost, searches)
