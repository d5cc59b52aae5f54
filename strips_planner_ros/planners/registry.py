"""The planners by name, and what each of them takes. None is imported until it is chosen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

from strips_planner_ros.model.errors import UnsupportedError
from strips_planner_ros.model.options import Options
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.planners.features import Feature, features_of

_ADL = frozenset(
    {
        Feature.CONDITIONAL_EFFECTS,
        Feature.UNIVERSAL_EFFECTS,
        Feature.DISJUNCTIONS,
        Feature.UNIVERSAL_CONDITIONS,
        Feature.EXISTENTIAL_CONDITIONS,
        Feature.EXISTENTIAL_GOALS,
        Feature.DERIVED_PREDICATES,
    }
)


@dataclass(frozen=True, slots=True)
class Entry:
    """``module`` has the planner's ``solve``. Every planner takes typed STRIPS with negation,
    equality and action costs; ``features`` are what it takes besides.
    """

    module: str
    features: frozenset[Feature] = frozenset()
    #: Which of the ``_SPECIAL_OPTIONS`` it honours.
    options: tuple[str, ...] = ()
    #: Only a planner that can refute every task without a plan ever says "unsolvable".
    is_complete: bool = False
    #: Its plan is a cheapest one, even unasked.
    is_optimal: bool = False
    #: It reasons over schemas, so it has something to show even where grounding finds no way.
    is_lifted: bool = False
    #: The module of the solver that it runs.
    solver: str | None = None

    @property
    def path(self) -> str:
        return f"{__package__}.{self.module}"


_EXISTS = frozenset({Feature.EXISTENTIAL_GOALS})
PLANNERS = {
    "forward": Entry(
        "forward.planner", frozenset(Feature), ("optimal", "search", "heuristic"), is_complete=True
    ),
    "gps": Entry("classic.gps", options=("linear",), is_lifted=True),
    "goal-stack": Entry("classic.goal_stack", _EXISTS, ("linear",), is_lifted=True),
    "regression": Entry("classic.regression", is_complete=True),
    "partial-order": Entry("classic.partial_order"),
    "abstrips": Entry("classic.abstrips", options=("criticality",), is_complete=True),
    "sat": Entry("solvers.sat", _ADL, solver="pysat"),
    "smt": Entry("solvers.smt", _ADL | {Feature.NUMBERS}, solver="z3"),
    "bdd": Entry(
        "solvers.bdd", _ADL, ("optimal",), is_complete=True, is_optimal=True, solver="oxidd"
    ),
}
_SPECIAL_OPTIONS = {
    "optimal": "optimal planning",
    "linear": "a strictly linear mode",
    "criticality": "criticality values",
    "search": "a choice of search",
    "heuristic": "a choice of heuristic",
}


def entry_of(name: str) -> Entry:
    if name not in PLANNERS:
        raise UnsupportedError(f"there is no planner '{name}'; choose from {', '.join(PLANNERS)}")
    return PLANNERS[name]


def import_planners(names: Iterable[str]) -> None:
    """Importing a planner registers its kernels."""
    for name in names:
        import_module(entry_of(name).path)


def check_fit(problem: Problem, options: Options) -> None:
    """Raise ``UnsupportedError`` unless the chosen planner can do what is asked."""
    name, entry = options.planner, entry_of(options.planner)
    if len(entry.features) < len(Feature) and (used := features_of(problem)) - entry.features:
        lacking = ", ".join(f for f in Feature if f in used - entry.features)
        raise _refusal(name, f"{lacking}, which this task uses", lambda e: used <= e.features)
    for option, meaning in _SPECIAL_OPTIONS.items():
        if getattr(options, option) and option not in entry.options:
            raise _refusal(name, meaning, lambda e: option in e.options)  # noqa: B023
    if entry.solver and not find_spec(entry.solver):
        raise UnsupportedError(
            f"the planner '{name}' needs a solver that is not installed: "
            "run `pip install 'strips_planner_ros[solvers]'`"
        )


def _refusal(name: str, lacking: str, fits: Callable[[Entry], bool]) -> UnsupportedError:
    others = " or ".join(other for other, entry in PLANNERS.items() if fits(entry))
    return UnsupportedError(f"the planner '{name}' lacks {lacking}; choose {others}")
