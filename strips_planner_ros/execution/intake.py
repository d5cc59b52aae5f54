"""Takes updates and observations into the world, each whole or not at all."""

import math

from strips_planner_ros.execution.context import Context
from strips_planner_ros.execution.evaluator import Evaluator
from strips_planner_ros.execution.events import Observed, Updated
from strips_planner_ros.execution.reading import ObservationReader, Reading, read_statement
from strips_planner_ros.execution.runner import Runner
from strips_planner_ros.execution.sensing import Report
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.execution.world import World
from strips_planner_ros.model.errors import refusal
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.model.problem import Domain
from strips_planner_ros.pddl.checker import MAX_OBJECTS, suggestion

UPDATE = "an update"
MOST_BELIEFS = 2_000_000
MOST_PATTERNS = 10_000


def update(context: Context, event: Updated) -> None:
    reading = read_statement(event, context.world)
    _declare(context, reading)
    for key, value in reading.values.items():
        context.sensing.state(key, value, UPDATE)
    _remove(context, reading)


def observe(context: Context, runner: Runner, reader: ObservationReader, event: Observed) -> None:
    settings, ahead = context.settings, event.stamp - context.clock.ros
    if not (0.0 <= event.confidence <= 1.0):
        raise refusal(f"the confidence is {event.confidence}, not from 0 to 1")
    if not (0.0 <= event.stamp < math.inf and event.lifetime >= 0.0):
        raise refusal("the stamp and the lifetime must be numbers that are not negative")
    if event.stamp and ahead > settings.future_tolerance:
        advice = "synchronise the clocks, and set use_sim_time alike in every node"
        raise refusal(f"the stamp from '{event.source}' lies {ahead:.3f} s in the future", advice)
    reading, covers = reader.read(event)
    if event.confidence < settings.minimum_confidence:
        context.sensing.ignore(event.source)
        return
    _declare(context, reading, covers)
    report = Report(
        event.source, event.stamp, event.confidence, event.lifetime, reading.values, covers
    )
    context.sensing.observe(report, runner.urgent(), runner.promises())
    _remove(context, reading)


def _declare(context: Context, reading: Reading, covers: tuple[Atom, ...] = ()) -> None:
    _require_room(context.world, reading, covers)
    if reading.signature is not context.world.signature:
        context.world.declare(reading.signature)
        context.evaluator = Evaluator.of_world(context.world)


def _require_room(world: World, reading: Reading, covers: tuple[Atom, ...]) -> None:
    """What is there already can always be changed, or removed."""
    if len(reading.signature.objects) > MAX_OBJECTS:
        raise refusal(f"the world would have more than the limit of {MAX_OBJECTS:,} objects")
    room = MOST_BELIEFS - len(world.beliefs)
    if len(reading.values) > room and len(reading.values.keys() - world.beliefs) > max(room, 0):
        raise refusal(f"the world would have more than the limit of {MOST_BELIEFS:,} facts")
    new = {pattern for pattern in covers if pattern not in world.covers.get(pattern.predicate, ())}
    if new and len(new) + sum(map(len, world.covers.values())) > MOST_PATTERNS:
        raise refusal(f"snapshots would have more than the limit of {MOST_PATTERNS:,} patterns")


def _remove(context: Context, reading: Reading) -> None:
    if reading.removed:
        context.sensing.discard(context.world.remove(reading.removed))
        context.evaluator = Evaluator.of_world(context.world)


def configured(settings: Settings, setting: str, domain: Domain) -> list[str]:
    """The names that a setting lists. Raises ``ModelError`` for one that the domain lacks."""
    known = [name for name in domain.predicates if name not in domain.derived]
    if setting == "functional":
        known = [name for name in known if domain.predicates[name].parameters]
    else:
        known += domain.functions
    entries = (entry for entry in getattr(settings, setting) if entry)
    names = [entry.partition("=")[0].strip().lower() for entry in entries]
    for name in names:
        if name not in known:
            raise refusal(f"the setting '{setting}' cannot take '{name}'", suggestion(name, known))
    return names


def lifetimes(settings: Settings, domain: Domain) -> dict[str, float]:
    found, entries = {}, filter(None, settings.lifetimes)
    for name, entry in zip(configured(settings, "lifetimes", domain), entries, strict=True):
        try:
            found[name] = float(entry.partition("=")[2])
        except ValueError:
            found[name] = 0.0
        if not found[name] > 0.0:
            raise refusal(f"the setting 'lifetimes' has '{entry}'", f"write it as '{name}=2.5'")
    return found
