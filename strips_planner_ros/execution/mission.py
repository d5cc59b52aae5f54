"""One goal, and all that is remembered while it is pursued."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from strips_planner_ros.execution.agenda import Agenda
from strips_planner_ros.execution.clock import NEVER
from strips_planner_ros.execution.commands import Result
from strips_planner_ros.execution.evaluator import Writes
from strips_planner_ros.execution.events import GoalRequested
from strips_planner_ros.execution.history import History
from strips_planner_ros.execution.usage import Usage, formulas_of, has_quantifier, objects_in
from strips_planner_ros.execution.world import Key
from strips_planner_ros.model.errors import Source, refusal
from strips_planner_ros.model.formulas import (
    And,
    Exists,
    Forall,
    Formula,
    Or,
    Parameter,
    conjunction,
)
from strips_planner_ros.model.plan import Step
from strips_planner_ros.model.problem import Constraint, Problem
from strips_planner_ros.model.substitution import free_variables
from strips_planner_ros.pddl.reader import parse_goal
from strips_planner_ros.validation.normal_form import normal_form
from strips_planner_ros.validation.semantics import State, TooMuchWorkError
from strips_planner_ros.validation.trajectory import condition_of, is_final

# Goals are checked on the thread that also answers `stop`.
MOST_CASES = 200_000


@dataclass(slots=True)
class Exclusion:
    """A step that kept failing, and the values of what it depended on then."""

    step: Step
    reason: str
    conditions: Writes


@dataclass(slots=True)
class Search:
    """A request for a plan whose time zero is ``origin``."""

    request_id: int
    origin: float


@dataclass(slots=True)
class Impasse:
    """There is no plan. Unless the world changes before ``until``, this is the result."""

    result: Result
    reason: str
    until: float
    retry_steady: float = 0.0
    is_last_try: bool = False


@dataclass(slots=True)
class Mission:
    """``is_sound`` says that the agenda reaches the goal from the state as believed.

    ``setbacks`` counts each way in which plans have broken since fewer steps were left than ever
    before. ``is_stirred`` says that the world has changed since the latest request for a plan.

    A review is due if it ``is_suspect`` because of the ``suspects`` or of time, ``is_upset`` by a
    step that did not finish, or ``is_lucky`` in that some step's work may have been done for it.
    """

    request: GoalRequested
    goal: Formula
    constraints: tuple[Constraint, ...]
    history: History
    deadline: float = NEVER
    agenda: Agenda | None = None
    is_sound: bool = False
    last_break: str = ""
    search: Search | None = None
    impasse: Impasse | None = None
    is_stirred: bool = False
    blocked_since: float = NEVER
    blocked_on: str = ""
    is_hopeful: bool = True
    wake: float = NEVER
    rest_until_steady: float = 0.0
    next_review: float = NEVER
    is_suspect: bool = False
    is_upset: bool = False
    is_lucky: bool = False
    suspects: dict[Key, None] = field(default_factory=dict)
    failures: dict[str, int] = field(default_factory=dict)
    exclusions: dict[str, Exclusion] = field(default_factory=dict)
    setbacks: dict[str, int] = field(default_factory=dict)
    fewest_left: float = NEVER
    has_moved_since_setback: bool = False
    worthy_request: int = 0
    steps_done: int = 0
    dispatches: int = 0
    plans: int = 0
    searches: int = 0
    goal_names: frozenset[str] = field(default=frozenset(), compare=False)
    names: frozenset[str] = field(default=frozenset(), compare=False)
    objects: frozenset[str] = field(default=frozenset(), compare=False)
    quantifies: bool = field(default=False, compare=False)

    def index(self, usage: Usage) -> None:
        """Work out what can matter to it."""
        formulas = [self.goal, *formulas_of(self.constraints)]
        self.goal_names = frozenset(usage.names([self.goal]))
        self.names = usage.consulted | usage.written | usage.names(formulas)
        self.objects = frozenset(objects_in(formulas))
        self.quantifies = usage.quantifies or has_quantifier(formulas) or bool(self.constraints)
        self.history.index(usage)


def read_goal(
    text: str, loaded: Problem, signature: Problem
) -> tuple[Formula, tuple[Constraint, ...]]:
    """The loaded problem's trajectory constraints bind every goal. Raises ``ModelError``."""
    constraints = loaded.domain.constraints + loaded.constraints
    if text.strip():
        goal, own = parse_goal(Source("goal", text), signature)
        constraints = (*(c for c in constraints if not (c.preference and is_final(c))), *own)
    else:
        goal = loaded.goal
    for name in objects_in([goal, *formulas_of(constraints)]):
        if name not in signature.objects:
            message = f"the loaded problem's goal or constraints name '{name}', which was removed"
            raise refusal(message)
    final = [c for c in constraints if is_final(c) and not c.preference]
    demands = [
        Forall(c.variables, condition_of(c.modalities))
        if c.variables
        else condition_of(c.modalities)
        for c in final
    ]
    return conjunction([goal, *demands]), tuple(c for c in constraints if c not in final)


def with_goal(problem: Problem, text: str) -> Problem:
    """With no text it keeps its own. Raises ``ModelError``."""
    if not text.strip():
        return problem
    goal, constraints = read_goal(text, problem, problem)
    # The domain's own constraints are among them, and must not count twice.
    own = tuple(c for c in constraints if c not in problem.domain.constraints)
    return replace(problem, goal=goal, constraints=own)


def require_tractable(goal: Formula, constraints: tuple[Constraint, ...], state: State) -> None:
    """Raises ``ModelError`` if watching the goal would hold up everything else."""

    def cases(variables: Iterable[Parameter]) -> int:
        return math.prod(len(state.store.members(variable.types)) for variable in variables)

    def width(formula: Formula) -> int:
        """A part that is false now hides the work that it will be to prove the others."""
        match formula:
            case Forall(variables, body):
                return cases(variables) * max(width(body), 1)
            case Exists(_, body):
                return width(body)
            case And(parts) | Or(parts):
                return sum(map(width, parts))
        return 0

    count = sum(cases((*c.variables, *m.variables)) for c in constraints for m in c.modalities)
    count += sum(width(normal_form(formula)) for formula in (goal, *formulas_of(constraints)))
    try:
        with state.work_limit(MOST_CASES):
            for formula in (goal, *formulas_of(c for c in constraints if not c.variables)):
                if not free_variables(formula):
                    state.support(formula)
                    state.truth(formula)
    except TooMuchWorkError:
        count = MOST_CASES + 1
    if count > MOST_CASES:
        message = f"the goal ranges over more than {MOST_CASES:,} combinations of objects"
        raise refusal(message, "use fewer quantifiers, or narrower types")
