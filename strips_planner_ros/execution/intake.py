"""Takes updates and observations into the world, each whole or not at all."""

import math
from typing import NoReturn

from strips_planner_ros.execution.context import Context
from strips_planner_ros.execution.evaluator import Evaluator
from strips_planner_ros.execution.events import Observed, Updated
from strips_planner_ros.execution.reading import ObservationReader, Reading, read_statement
from strips_planner_ros.execution.runner import Runner
from strips_planner_ros.execution.sensing import Report
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.model.errors import Diagnostic, ModelError
from strips_planner_ros.model.problem import Domain
from strips_planner_ros.pddl.checker import suggestion

UPDATE = "an update"


def _refuse(message: str, advice: str = "") -> NoReturn:
    raise ModelError([Diagnostic(message, help=advice)])


def update(context: Context, event: Updated) -> None:
    reading = read_statement(event, context.world)
    _declare(context, reading)
    for key, value in reading.values.items():
        context.sensing.state(key, value, UPDATE)
    _remove(context, reading)


def observe(context: Context, runner: Runner, reader: ObservationReader, event: Observed) -> None:
    settings, ahead = context.settings, event.stamp - context.clock.ros
    if not (0.0 <= event.confidence <= 1.0):
        _refuse(f"the confidence is {event.confidence}, not from 0 to 1")
    if not (0.0 <= event.stamp < math.inf and event.lifetime >= 0.0):
        _refuse("the stamp and the lifetime must be numbers that are not negative")
    if event.stamp and ahead > settings.future_tolerance:
        advice = "synchronise the clocks, and set use_sim_time alike in every node"
        _refuse(f"the stamp from '{event.source}' lies {ahead:.3f} s in the future", advice)
    reading, covers = reader.read(event)
    if event.confidence < settings.minimum_confidence:
        context.sensing.hear(event.source).unsure += 1
        return
    _declare(context, reading)
    report = Report(
        event.source, event.stamp, event.confidence, event.lifetime, reading.values, covers
    )
    context.sensing.observe(report, runner.urgent(), runner.promises())
    _remove(context, reading)


def _declare(context: Context, reading: Reading) -> None:
    if reading.signature is not context.world.signature:
        context.world.declare(reading.signature)
        context.evaluator = Evaluator.of_world(context.world)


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
            _refuse(f"the setting '{setting}' cannot take '{name}'", suggestion(name, known))
    return names


def lifetimes(settings: Settings, domain: Domain) -> dict[str, float]:
    found, entries = {}, filter(None, settings.lifetimes)
    for name, entry in zip(configured(settings, "lifetimes", domain), entries, strict=True):
        try:
            found[name] = float(entry.partition("=")[2])
        except ValueError:
            found[name] = 0.0
        if not found[name] > 0.0:
            _refuse(f"the setting 'lifetimes' has '{entry}'", f"write it as '{name}=2.5'")
    return found
