"""The arm's parts, put together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.sim.arm.driver import is_still
from strips_planner_ros.sim.arm.gazebo import world_sdf
from strips_planner_ros.sim.arm.looks import Looks
from strips_planner_ros.sim.arm.perception import facts
from strips_planner_ros.sim.arm.physics import ArmPhysics
from strips_planner_ros.sim.arm.saboteur import TableSaboteur
from strips_planner_ros.sim.arm.skills import Skills
from strips_planner_ros.sim.arm.topics import (
    FRAME_RATE,
    GRIPPER,
    JOINT_STATES,
    PERIOD,
    SENSED,
    TRAJECTORY,
)
from strips_planner_ros.sim.arm.world import read_world, vary
from strips_planner_ros.sim.scenario import Physics, Saboteur, Scenario
from strips_planner_ros.sim.scene import Command, Motion, Scene, poses_of
from strips_planner_ros.sim.sdf import Shape

if TYPE_CHECKING:
    from PIL.Image import Image

# Seconds for a step at full speed, with much to spare.
STEP_TIMEOUT = 14.0


class Arm(Scenario):
    folder = Path(__file__).parent
    period = PERIOD
    frame_rate = FRAME_RATE
    sensed = SENSED
    noise = 0.002

    def __init__(self, world: Path | None = None, seed: int | None = None) -> None:
        super().__init__(world, seed)
        self.world = read_world(self.world_file)
        if seed is not None:
            self.world = vary(self.world, seed)
        self.cell, poses, self.goal, self.goal_position = self.world
        self.settings = MappingProxyType({"step_timeout": STEP_TIMEOUT / self.cell.speed})
        self.bodies = frozenset(poses)
        self.readings = (poses_of(sorted(self.bodies)), JOINT_STATES)
        self.commands = (TRAJECTORY, GRIPPER)
        self._joints = {*self.cell.robot.joints, self.cell.robot.gripper.joint}
        self._skills: Skills | None = None

    def sees_all(self, scene: Scene) -> bool:
        return super().sees_all(scene) and self._joints <= scene.joints.keys()

    def is_still(self, scene: Scene) -> bool:
        return is_still(self.cell, scene)

    def shapes(self, scene: Scene) -> Iterator[Shape]:
        return self._looks.shapes(scene)

    @cached_property
    def _looks(self) -> Looks:
        return Looks(self.cell)

    def problem(self) -> str:
        objects = f"(:objects {' '.join(sorted(self.bodies))} - block)"
        return f"(define (problem table) (:domain blocks)\n{objects}\n(:init)\n(:goal (and)))\n"

    def physics(self) -> Physics:
        return ArmPhysics(self.cell, self.world.poses)

    def skills(self, scene: Scene) -> Mapping[str, Callable[..., Motion]]:
        self._skills = Skills(self.cell, self.bodies, scene)
        return self._skills.by_action()

    def halt(self) -> Command:
        return self._skills.driver.halt() if self._skills else {}

    def perceive(self, scene: Scene) -> set[Atom]:
        blocks = {name: scene.poses[name] for name in self.bodies}
        return set(facts(self.cell, replace(scene, poses=blocks)))

    def saboteur(self, drops: bool) -> Saboteur:
        return TableSaboteur(self.cell, self.seed or 0, drops)

    def sdf(self, speed: float, frames: Path | None) -> str:
        return world_sdf(self.world, speed, frames)

    def draw(self, scene: Scene) -> Image:
        from strips_planner_ros.sim.arm.picture import draw_cell

        return draw_cell(self.cell, self.shapes(scene), scene.poses)
