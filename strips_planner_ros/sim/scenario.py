"""The frame that a simulated robot fills in, for the nodes, the demo and the launch files."""

from __future__ import annotations

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, TypeAlias

from strips_planner_ros.model.errors import Position, refusal
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.model.plan import Step
from strips_planner_ros.sim.geometry import Pose
from strips_planner_ros.sim.scene import Command, Motion, Scene, Topic
from strips_planner_ros.sim.sdf import Shape, shapes_in

if TYPE_CHECKING:
    from PIL.Image import Image

# Each is imported only when it is asked for.
SCENARIOS = {
    "shakey": "strips_planner_ros.sim.shakey.scenario:Shakey",
    "arm": "strips_planner_ros.sim.arm.scenario:Arm",
}


class Physics(Protocol):
    """The built-in simulator's truth."""

    time: float

    def command(self, topic: str, value: Any) -> None:
        """Take a value from a command topic or from ``set_pose``. Refuse it with ``ValueError``."""

    def step(self) -> Iterable[tuple[str, Any]]:
        """Advance by the scenario's period. Give each reading with its topic, the pulse last."""


class Disturbance(NamedTuple):
    """Objects that somebody moves, and a sentence that says so."""

    story: str
    poses: Mapping[str, Pose]


# Shown the true scene and the steps to come, the running one first, it may break the plan.
Saboteur: TypeAlias = Callable[[Scene, Sequence[Step]], Disturbance | None]


class Scenario(ABC):
    """A robot in a world, with a mission. Every node builds the same one from the same seed.

    Without a seed, the start and the goal are those of the world file.
    """

    # Holds domain.pddl, world.yaml and view.rviz.
    folder: ClassVar[Path]
    # The planner node's parameters, where they differ from the defaults.
    settings: Mapping[str, object]
    # Simulated seconds between pulses.
    period: ClassVar[float]
    # Of a recording, in frames for each simulated second.
    frame_rate: ClassVar[float]
    # The predicates that `perceive` reports in full.
    sensed: ClassVar[tuple[str, ...]]
    # With faults, the standard deviation of what perception sees, in metres and radians.
    noise: ClassVar[float]

    # The one list of topics. Each reading has an `update(scene)`; the last is the pulse.
    readings: tuple[Topic, ...]
    commands: tuple[Topic, ...]
    # Every name that a complete scene has a pose for.
    bodies: frozenset[str]
    goal: str
    # Where the world file states the goal, if it does.
    goal_position: Position | None = None

    def __init__(self, world: Path | None = None, seed: int | None = None) -> None:
        self.world_file = world or self.folder / "world.yaml"
        self.seed = seed

    def sees_all(self, scene: Scene) -> bool:
        return scene.time > 0 and self.bodies <= scene.poses.keys()

    def is_still(self, scene: Scene) -> bool:
        """Whether the robot has halted."""
        return max(map(abs, scene.velocity)) < 0.05

    def shapes(self, scene: Scene) -> Iterator[Shape]:
        """What RViz shows: the Gazebo world's cuboids, upright, where the scene has them."""
        for name, shape in self._shapes:
            base, at = scene.poses.get(name, Pose()), shape.pose
            point = base.point + base.heading * at.point
            at = at._replace(x=point.real, y=point.imag, z=base.z + at.z, yaw=base.yaw + at.yaw)
            yield shape._replace(pose=at)

    @cached_property
    def _shapes(self) -> list[tuple[str, Shape]]:
        return list(shapes_in(self.sdf(1.0, None)))

    @abstractmethod
    def problem(self) -> str:
        """PDDL with the objects and the facts that never change. Perception supplies the rest."""

    @abstractmethod
    def physics(self) -> Physics: ...

    @abstractmethod
    def skills(self, scene: Scene) -> Mapping[str, Callable[..., Motion]]:
        """For each action, a function of its arguments. ``scene`` is kept up to date."""

    @abstractmethod
    def halt(self) -> Command:
        """Sent whenever a skill ends, however it ends, and at each pulse until all is still."""

    @abstractmethod
    def perceive(self, scene: Scene) -> set[Atom]:
        """The true facts of the sensed predicates."""

    @abstractmethod
    def saboteur(self, drops: bool) -> Saboteur:
        """With ``drops`` the robot also loses hold of what it moves."""

    @abstractmethod
    def sdf(self, speed: float, frames: Path | None) -> str:
        """The Gazebo world, at most ``speed`` times real time, with a camera if ``frames``."""

    @abstractmethod
    def draw(self, scene: Scene) -> Image:
        """One frame of the built-in simulator's recording."""


def load_scenario(name: str, world: Path | None = None, seed: int | None = None) -> Scenario:
    module, _, kind = SCENARIOS[name].partition(":")
    try:
        scenario: Scenario = getattr(importlib.import_module(module), kind)(world, seed)
    except ModuleNotFoundError as error:
        hint = f"run `pip install 'strips_planner_ros[{name}]'`"
        raise refusal(f"'{name}' needs {error.name}", hint) from None
    return scenario
