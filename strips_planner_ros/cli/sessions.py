"""The two worlds that the shell can talk about: that of two files, and that of a node."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Protocol

from strips_planner_ros import api
from strips_planner_ros.cli.console import show, tell
from strips_planner_ros.execution.mission import with_goal
from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.formulas import written
from strips_planner_ros.model.problem import changed
from strips_planner_ros.pddl.reader import parse_changes, parse_formula, parse_objects
from strips_planner_ros.validation.semantics import State
from strips_planner_ros.validation.simulation import Simulation

_TIME_LIMIT, _DISCOVERY_TIME = 30.0, 10.0


class Session(Protocol):
    def names(self) -> Iterable[str]: ...
    def facts(self) -> list[str]: ...
    def declare(self, objects: str) -> None: ...
    def tell(self, facts: str) -> None: ...
    def ask(self, formula: str) -> list[dict[str, str]] | None: ...
    def plan(self, goal: str) -> str: ...
    def explain(self, goal: str) -> str: ...
    def run(self, goal: str) -> str: ...


class FileSession:
    """To run a plan is to take on the state that it leads to."""

    def __init__(self, problem: api.Problem) -> None:
        self._problem, self._engine = problem, api.Engine()

    def names(self) -> Iterable[str]:
        domain = self._problem.domain
        return (*domain.predicates, *domain.functions, *domain.types, *self._problem.objects)

    def facts(self) -> list[str]:
        values = (written("=", *pair) for pair in self._problem.values.items())
        return sorted((*map(str, self._problem.facts), *values))

    def declare(self, objects: str) -> None:
        added = parse_objects(Source("input", objects), self._problem)
        self._problem = replace(self._problem, objects={**self._problem.objects, **added})

    def tell(self, facts: str) -> None:
        self._problem = changed(self._problem, parse_changes(Source("input", facts), self._problem))

    def ask(self, formula: str) -> list[dict[str, str]] | None:
        parsed = parse_formula(Source("input", formula), self._problem, free_variables=True)
        return State(self._problem).bindings(parsed)

    def plan(self, goal: str) -> str:
        outcome = api.solve(self._aiming(goal), _TIME_LIMIT, engine=self._engine)
        return str(outcome.plan or f"{outcome.status}: {outcome.reason}")

    def explain(self, goal: str) -> str:
        return str(api.explain(self._aiming(goal)))

    def run(self, goal: str) -> str:
        outcome = api.solve(problem := self._aiming(goal), _TIME_LIMIT, engine=self._engine)
        if outcome.plan is None:
            return f"{outcome.status}: {outcome.reason}"
        simulation = Simulation(problem, outcome.plan)
        simulation.run()
        facts, values = frozenset(simulation.state.facts), simulation.state.values
        self._problem = replace(self._problem, facts=facts, values=values, timed_changes=())
        return f"{outcome.plan}\nachieved"

    def _aiming(self, text: str) -> api.Problem:
        return with_goal(self._problem, text)


class NodeSession:
    def __init__(self, node: str) -> None:
        from strips_planner_ros.ros.client import PlannerClient
        from strips_planner_ros.ros.onlooker import Onlooker

        self.client = PlannerClient(node)
        self._onlooker = Onlooker(self.client.node, node, with_world=True)
        deadline = time.monotonic() + _DISCOVERY_TIME
        while not self._onlooker.world.predicates and time.monotonic() < deadline:
            time.sleep(0.05)
        if not self._onlooker.world.predicates:
            tell(f"The node '{node}' has shown no world yet.")

    def names(self) -> Iterable[str]:
        world = self._onlooker.world
        return (*world.predicates, *(declaration.split()[0] for declaration in world.objects))

    def facts(self) -> list[str]:
        world = self._onlooker.world
        return [*world.facts, *world.values, *(f"unknown: {fact}" for fact in world.unknown)]

    def declare(self, objects: str) -> None:
        self.client.tell(objects=(objects,))

    def tell(self, facts: str) -> None:
        self.client.tell(facts)

    def ask(self, formula: str) -> list[dict[str, str]] | None:
        return self.client.ask(formula) or (None if self.client.holds(formula) is None else [])

    def plan(self, goal: str) -> str:
        response = self.client.plan(goal)
        return str(response.text or response.reason)

    def explain(self, goal: str) -> str:
        return str(self.client.explain(goal).reason)

    def run(self, goal: str) -> str:
        latest = ""

        def follow(feedback: Any) -> None:
            nonlocal latest
            if feedback.message != latest:
                show(latest := feedback.message)

        result = self.client.achieve(goal, follow)
        return "achieved" if result.code == result.ACHIEVED else f"failed: {result.reason}"
