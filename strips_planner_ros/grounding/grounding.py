"""A grounded problem, which then serves other states and goals of the same world."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from strips_planner_ros.grounding.drafts import ProgramDraft
from strips_planner_ros.grounding.symbols import Symbols
from strips_planner_ros.grounding.tables import Tables
from strips_planner_ros.grounding.translation import Translator
from strips_planner_ros.grounding.usage import usage_of
from strips_planner_ros.kernels.meter import Monitor
from strips_planner_ros.kernels.structs import Floats, Ints
from strips_planner_ros.kernels.tables import Rows
from strips_planner_ros.model.arithmetic import UNDEFINED
from strips_planner_ros.model.budget import MEGABYTE, Budget, BudgetSpentError
from strips_planner_ros.model.formulas import TRUE, And, Atom, Formula, Not, conjuncts
from strips_planner_ros.model.outcome import Status
from strips_planner_ros.model.plan import Step
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.task.task import Task

#: How many compound goals of earlier requests a new grounding still provides for.
_REMEMBERED_GOALS = 8
#: Even the simplest operator needs 160 bytes by the time that a search starts.
_INSTANCES_BY_MEGABYTE = 7000
#: An engine has up to four groundings, which together are to fit the memory limit.
_MOST_KEPT_SHARE = 0.25


def _split(goal: Formula) -> tuple[list[Atom], list[Atom], Formula]:
    """The atoms that a goal wants true, those it wants false, and the rest of it."""
    true, false, rest = [], [], []
    for part in conjuncts(goal):
        if isinstance(part, Atom):
            true.append(part)
        elif isinstance(part, Not) and isinstance(part.part, Atom):
            false.append(part.part)
        else:
            rest.append(part)
    return true, false, And(tuple(rest))


class Grounding:
    """Holds every operator that can apply in any state reachable from the facts it has seen.

    ``changing`` names the predicates and functions to keep in the state though no action writes
    them. What ``earlier`` had seen of the same world stays covered.
    """

    def __init__(
        self,
        problem: Problem,
        monitor: Monitor,
        changing: Iterable[str] = (),
        earlier: "Grounding | None" = None,
    ) -> None:
        self.problem = problem
        self.changing = set(changing)
        self._seen: frozenset[Atom] = frozenset()
        self._goals: dict[Formula, int] = {}
        goals: list[Formula] = []
        if earlier and earlier.problem.domain is problem.domain:
            self.changing |= earlier.changing | earlier._changed_names(problem)
            if earlier.problem.objects.keys() <= problem.objects.keys():
                self._seen = earlier._seen | (earlier.problem.facts - problem.facts)
                goals = list(earlier._goals)[-_REMEMBERED_GOALS:]
        self.usage = usage_of(problem, self.changing)
        self._symbols = Symbols.of(problem)
        self._objects = list(problem.objects)
        draft = ProgramDraft(problem, self._symbols, self.usage)
        translator = Translator(draft)
        self._actions = {translator.add_action(a): a.name for a in problem.domain.actions.values()}
        for axiom in problem.domain.axioms:
            translator.add_axiom(axiom)
        goals.append(_split(problem.goal)[2])
        self._goals = {goal: translator.add_goal(goal) for goal in goals if goal != TRUE}

        self.tables = Tables()
        draft.write(self.tables.program)
        former = self._symbols.of_atoms(self._seen - problem.facts) if self._seen else []
        self.tables.program.facts.assign(self._symbols.of_atoms(problem.facts) + former)
        check = partial(self._require_room, monitor.budget)
        with monitor.metering(self.tables, check=check) as meter:
            self.tables.build(meter)
        if former:
            self.tables.toggle(Ints.of(former))

    def _require_room(self, budget: Budget) -> None:
        """Refuse at once what the later stages would take long to find too large."""
        most = budget.memory_limit * _INSTANCES_BY_MEGABYTE
        if len(self.tables.datalog.instance_rules) > most:
            reason = (
                f"the task has more than {most:,.0f} ground operators and axioms,"
                f" too many for the memory limit of {budget.memory_limit:g} MB"
            )
            raise BudgetSpentError(Status.OUT_OF_MEMORY, reason)

    def _changed_names(self, problem: Problem) -> set[str]:
        """The predicates and functions on which ``problem`` differs from the last one."""
        old = self.problem
        changed: set[str] = set()
        if old.facts is not problem.facts:
            changed.update(atom.predicate for atom in old.facts ^ problem.facts)
        if old.values != problem.values:
            changed.update(f.function for f, _ in old.values.items() ^ problem.values.items())
        return changed

    def move_to(self, problem: Problem) -> bool:
        """Take on another state and goal. False, and now of no use, if it cannot serve them."""
        old, symbols = self.problem, self._symbols
        rest = _split(problem.goal)[2]
        is_same_world = (
            problem.domain is old.domain
            and problem.metric == old.metric
            and (problem.objects is old.objects or problem.objects == old.objects)
            and (rest == TRUE or rest in self._goals)
        )
        if not is_same_world:
            return False
        atoms = problem.facts ^ old.facts
        if any(atom.predicate not in self.usage.predicates for atom in atoms):
            return False
        if problem.values != old.values:
            fluents = list({fluent for fluent, _ in problem.values.items() ^ old.values.items()})
            if any(fluent.function not in self.usage.functions for fluent in fluents):
                return False
            rows = Rows()
            rows.assign(symbols.of_fluents(fluents))
            values = Floats.of([problem.values.get(fluent, UNDEFINED) for fluent in fluents])
            if not self.tables.set_values(rows, values):
                return False
        if not self.tables.toggle(Ints.of(symbols.of_atoms(atoms))):
            return False
        self.problem = problem
        return True

    def task(
        self, monitor: Monitor, is_whole: bool = False, with_gains: bool = False
    ) -> Task | None:
        """The task for the current state and goal. None proves that there is no plan.

        Unless it ``is_whole``, it has only the facts and operators that the goal can use, and
        ``with_gains`` also those that might improve the metric.
        """
        true, false, rest = _split(self.problem.goal)
        wanted = self._symbols.of_atoms(true) + ([] if rest == TRUE else [self._goals[rest]])
        task = Task()
        with monitor.metering(self.tables, task) as meter:
            unwanted = Ints.of(self._symbols.of_atoms(false))
            is_reached = self.tables.focus(
                Ints.of(wanted), unwanted, is_whole, with_gains, task, meter
            )
        return task if is_reached else None

    def steps(self, task: Task, operators: Iterable[int]) -> list[Step]:
        origins = task.origins.view()
        return list(self._steps(origins[operator] for operator in operators))

    def step(self, rule: int) -> Step:
        """The name of an operator, by its number among the grounding's rules."""
        return next(self._steps([rule]))

    def predicate(self, name: str) -> int:
        """The number by which a task knows it."""
        return self._symbols.predicates[name]

    def atoms(self, task: Task) -> list[Atom]:
        """The name of each basic fact."""
        return list(self.named_atoms(task.atoms.view()[: task.basic_count]).values())

    def named_atoms(self, numbers: Iterable[int]) -> dict[int, Atom]:
        """Those of the grounding's atoms that belong to the domain's own predicates."""
        predicates = {number: name for name, number in self._symbols.predicates.items()}
        rows, name = self.tables.datalog.atoms.rows, self._objects.__getitem__
        starts, items = rows.starts.view(), rows.items.view()
        return {
            atom: Atom(predicate, tuple(map(name, items[starts[atom] + 1 : starts[atom + 1]])))
            for atom in numbers
            if (predicate := predicates.get(items[starts[atom]]))
        }

    def reached_atoms(self) -> set[Atom]:
        """Every atom that can become true if nothing is ever deleted."""
        return set(self.named_atoms(range(len(self.tables.datalog.atoms))).values())

    def all_steps(self) -> Iterator[Step]:
        """Every ground operator, whether or not the goal has a use for it."""
        owners = self.tables.instantiation.rules.owners.view()
        return self._steps(rule for rule, owner in enumerate(owners) if owner == rule)

    def operator_counts(self) -> Counter[str]:
        """By action, without a name for each operator."""
        owners = self.tables.instantiation.rules.owners.view()
        instances = self.tables.instantiation.instances.view()
        schemas = self.tables.datalog.instance_rules.view()
        own = (rule for rule, owner in enumerate(owners) if owner == rule)
        return Counter(self._actions[schemas[instances[rule]]] for rule in own)

    def _steps(self, rules: Iterable[int]) -> Iterator[Step]:
        datalog, name = self.tables.datalog, self._objects.__getitem__
        instances, schemas = (
            self.tables.instantiation.instances.view(),
            datalog.instance_rules.view(),
        )
        starts, objects = datalog.instances.starts.view(), datalog.instances.items.view()
        for rule in rules:
            instance = instances[rule]
            arguments = objects[starts[instance] : starts[instance + 1]]
            yield Step(self._actions[schemas[instance]], tuple(map(name, arguments)))


class LastGrounding:
    """Grounds a problem only if the grounding of the one before cannot serve it."""

    def __init__(self, changing: Iterable[str] = ()) -> None:
        self._changing = frozenset(changing)
        self._grounding: Grounding | None = None

    def of(self, problem: Problem, monitor: Monitor) -> Grounding:
        earlier = self._grounding
        if earlier is None or not earlier.move_to(problem):
            self._grounding = None
            monitor.budget.statistics.groundings += 1
            earlier = self._grounding = Grounding(problem, monitor, self._changing, earlier)
        return earlier

    def shed(self, budget: Budget) -> None:
        """At the end of a request, forget a grounding that is too large to keep."""
        most = _MOST_KEPT_SHARE * budget.memory_limit * MEGABYTE
        if self._grounding and self._grounding.tables.bytes_in_use() > most:
            self._grounding = None
