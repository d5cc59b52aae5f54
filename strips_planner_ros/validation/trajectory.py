"""A problem's constraints and preferences, followed along the states of a plan."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from strips_planner_ros.model.formulas import Forall, Formula, Parameter, conjunction
from strips_planner_ros.model.problem import Constraint, Modality, Problem
from strips_planner_ros.validation.mentions import Key, Mentions
from strips_planner_ros.validation.monitors import Memory, advance, satisfied
from strips_planner_ros.validation.queries import Test
from strips_planner_ros.validation.semantics import State
from strips_planner_ros.validation.terms import Env

#: Further violations of preferences on the last state are only counted.
_MOST_LISTED = 100_000
#: What making a monitor and advancing it cost, in a quantifier's candidates.
_GROUNDING_WORK, _ADVANCING_WORK = 10, 3


def all_bindings(problem: Problem, variables: Sequence[Parameter], outer: Env) -> Iterator[Env]:
    names = [variable.name for variable in variables]
    for row in product(*(problem.objects_of(variable.types) for variable in variables)):
        yield {**outer, **dict(zip(names, row, strict=True))}


def condition_of(modalities: Iterable[Modality]) -> Formula:
    """What modalities that all look at one state ask of it."""
    return conjunction(
        Forall(m.variables, m.formulas[0]) if m.variables else m.formulas[0] for m in modalities
    )


def is_final(constraint: Constraint) -> bool:
    return all(modality.operator == "at end" for modality in constraint.modalities)


class Instance(NamedTuple):
    """A constraint, by its place among the domain's and then the problem's, with its objects."""

    constraint: int | str
    objects: tuple[str, ...]


@dataclass(eq=False, slots=True)
class Monitor:
    """One ground modality. Those of one ground constraint have the same ``instance``."""

    modality: Modality
    binding: Env
    tests: list[Test]
    mentions: Mentions
    preference: str | None
    instance: Instance
    memory: Memory


class Trajectory:
    """A monitor is advanced only when time or a change can matter to it.

    At the finish, ``violations`` counts preferences by name, and ``violated`` lists them.
    """

    def __init__(
        self, state: State, fixed: frozenset[str], matters: Callable[[Constraint], bool]
    ) -> None:
        problem = state.problem
        stated = enumerate(problem.domain.constraints + problem.constraints)
        constraints = {place: constraint for place, constraint in stated if matters(constraint)}
        self._state = state
        self.final = [(c, condition_of(c.modalities)) for c in constraints.values() if is_final(c)]
        self._final_places = [place for place, c in constraints.items() if is_final(c)]
        self.violations: Counter[str] = Counter()
        self.violated: list[Instance] = []
        self.monitors: list[Monitor] = []
        self._restless: list[Monitor] = []
        self._watchers: dict[Key, list[Monitor]] = defaultdict(list)
        for place, constraint in constraints.items():
            if not is_final(constraint):
                bindings = state.store.paced(all_bindings(problem, constraint.variables, {}))
                outer = [(Instance(place, tuple(env.values())), env) for env in bindings]
                for modality in constraint.modalities:
                    self._ground(modality, constraint.preference, outer, fixed)

    def _ground(
        self,
        modality: Modality,
        preference: str | None,
        instances: Iterable[tuple[Instance, Env]],
        fixed: frozenset[str],
    ) -> None:
        problem, store = self._state.problem, self._state.store
        tests = [self._state.test(formula) for formula in modality.formulas]
        mentions = Mentions(store, fixed, [(formula, ()) for formula in modality.formulas])
        for instance, outer in instances:
            variables = modality.variables
            bindings = all_bindings(problem, variables, outer) if variables else [outer]
            for env in store.paced(bindings, _GROUNDING_WORK):
                monitor = Monitor(modality, env, tests, mentions, preference, instance, Memory())
                self.monitors.append(monitor)
                if modality.times or mentions.derived:
                    self._restless.append(monitor)
                else:
                    for key in mentions.keys(env):
                        self._watchers[key].append(monitor)

    def advance(self, time: float, changed: Iterable[Key] | None = None) -> Monitor | None:
        """Take in the present state. Gives a hard constraint's monitor if that is now broken."""
        due: Iterable[Monitor] = self.monitors
        if changed is not None:
            watchers = self._watchers
            woken = [monitor for key in changed if key in watchers for monitor in watchers[key]]
            due = dict.fromkeys(self._restless + woken)
        for monitor in self._state.store.paced(due, _ADVANCING_WORK):
            if not monitor.memory.broken:
                truths = [test(monitor.binding) for test in monitor.tests]
                monitor.memory = advance(monitor.modality, monitor.memory, time, truths)
                if monitor.memory.broken and monitor.preference is None:
                    return monitor
        return None

    def finish(self) -> tuple[Modality, Env] | None:
        """Count the violated preferences. Gives a hard constraint that is not met, if any."""
        unmet = [m for m in self.monitors if not satisfied(m.modality, m.memory)]
        for monitor in unmet:
            if monitor.preference is None:
                return monitor.modality, monitor.binding
        names = {m.instance: m.preference for m in unmet if m.preference}
        self.violations.update(names.values())
        self.violated += names
        for place, (constraint, condition) in zip(self._final_places, self.final, strict=True):
            for row in self._state.failures(condition, constraint.variables, {}):
                if not constraint.preference:
                    binding = zip(constraint.variables, row, strict=True)
                    return Modality("at end", (condition,)), {v.name: name for v, name in binding}
                self.violations[constraint.preference] += 1
                if len(self.violated) < _MOST_LISTED:
                    self.violated.append(Instance(place, row))
        return None
