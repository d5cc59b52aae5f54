"""What the parts of the executive share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from strips_planner_ros.execution.acting import Actor
from strips_planner_ros.execution.clock import NEVER, Clock
from strips_planner_ros.execution.commands import Command, Notice, Topic
from strips_planner_ros.execution.evaluator import Evaluator
from strips_planner_ros.execution.sensing import Sensing
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.execution.usage import Usage
from strips_planner_ros.execution.world import Key, Value, World
from strips_planner_ros.model.formulas import Fluent, written
from strips_planner_ros.model.problem import TimedChange


@dataclass(slots=True)
class Timetable:
    """The problem's timed changes, at elapsed times. Their clock starts with the first goal."""

    changes: list[TimedChange] = field(default_factory=list)
    next: int = 0
    is_started: bool = False

    @property
    def due(self) -> float:
        has_more = self.is_started and self.next < len(self.changes)
        return self.changes[self.next].time if has_more else NEVER

    def start(self, now: float) -> None:
        if not self.is_started:
            self.changes = [TimedChange(now + timed.time, timed.change) for timed in self.changes]
            self.is_started = True


@dataclass(slots=True)
class Context:
    """``commands`` gathers the answer to the event at hand."""

    settings: Settings
    clock: Clock
    world: World
    sensing: Sensing
    timetable: Timetable
    usage: Usage
    actor: Actor
    evaluator: Evaluator
    commands: list[Command] = field(default_factory=list)

    @property
    def is_timed(self) -> bool:
        """Otherwise PDDL 3 counts time in steps."""
        return self.usage.is_durative or bool(self.timetable.changes)

    @property
    def robot_types(self) -> tuple[str, ...]:
        return tuple(kind.lower() for kind in self.settings.robot_types)

    def robots_among(self, names: Iterable[str]) -> tuple[str, ...]:
        objects, supertypes = self.world.objects, self.usage.domain.supertypes
        wanted = self.robot_types
        return tuple(
            name
            for name in dict.fromkeys(names)
            if any(not supertypes[kind].isdisjoint(wanted) for kind in objects.get(name, ()))
        )

    def notify(self, topic: Topic, message: str, step: str = "") -> None:
        self.commands.append(Notice(topic, message, step))

    def report_divergence(self, step: str, expected: str, key: Key | None, seen: str) -> None:
        """Tell of the ``key`` that is to blame if there is one, and else what was ``seen``."""
        source = ""
        if key is not None:
            seen, source = described(key, self.world.get(key)), self.world.source_of(key)
        witness = f"{source} reports" if source else "found"
        message = f"{step} needs {expected}, but {witness} {seen}"
        self.commands.append(Notice(Topic.DIVERGENCE, message, step, expected, seen, source))


def described(key: Key, value: Value | None) -> str:
    if value is None:
        return f"{key} unknown"
    if isinstance(key, Fluent):
        return written("=", key, float(value))
    return str(key) if value else written("not", key)
