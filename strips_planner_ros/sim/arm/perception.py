"""From the blocks' poses and the arm's joints to facts."""

from collections.abc import Iterator, Mapping

import numpy as np

from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.sim.arm.cell import Cell
from strips_planner_ros.sim.arm.spatial import distance, pose_of
from strips_planner_ros.sim.geometry import Pose
from strips_planner_ros.sim.scene import Scene

# In block sizes: how far from nominal a height, the fingers' gap and a held block may be.
HEIGHT_TOLERANCE, GAP_TOLERANCE, GRASP_TOLERANCE = 0.35, 0.2, 0.6
# Seconds by which a block's pose and the joint states may be out of step.
SKEW = 0.25


def facts(cell: Cell, scene: Scene) -> Iterator[Atom]:
    held = block_in_hand(cell, scene)
    yield Atom("holding", (held,)) if held else Atom("hand-empty")
    free = {name: pose for name, pose in scene.poses.items() if name != held}
    for name, pose in free.items():
        if is_on_table(cell, pose):
            yield Atom("on-table", (name,))
        elif lower := block_under(cell, free, name):
            yield Atom("on", (name, lower))
        if not block_over(cell, free, name):
            yield Atom("clear", (name,))


def block_in_hand(cell: Cell, scene: Scene) -> str | None:
    """The fingers are a block's width apart, and that block is between them."""
    robot, size = cell.robot, cell.block_size
    if abs(finger_gap(cell, scene) - size) > GAP_TOLERANCE * size:
        return None
    motion = robot.jacobian(robot.posture(scene.joints)) @ robot.posture(scene.joint_velocities)
    reach = GRASP_TOLERANCE * size + SKEW * np.linalg.norm(motion[:3])
    tool = tool_pose(cell, scene)
    apart, name = min((distance(tool, pose), name) for name, pose in scene.poses.items())
    return name if apart < reach else None


def finger_gap(cell: Cell, scene: Scene) -> float:
    gripper = cell.robot.gripper
    return gripper.gap(scene.joints[gripper.joint])


def tool_pose(cell: Cell, scene: Scene) -> Pose:
    return pose_of(cell.robot.tool(cell.robot.posture(scene.joints)))


def is_on_table(cell: Cell, block: Pose) -> bool:
    is_level = abs(block.z - cell.resting_height) < HEIGHT_TOLERANCE * cell.block_size
    return is_level and cell.table.contains(block[:2])


def block_under(cell: Cell, blocks: Mapping[str, Pose], name: str) -> str | None:
    """Of two blocks that it bridges, the nearer."""
    return _neighbour(cell, blocks, name, -cell.block_size)


def block_over(cell: Cell, blocks: Mapping[str, Pose], name: str) -> str | None:
    return _neighbour(cell, blocks, name, cell.block_size)


def _neighbour(cell: Cell, blocks: Mapping[str, Pose], name: str, rise: float) -> str | None:
    size, block = cell.block_size, blocks[name]
    level = (
        (abs(pose.point - block.point), other)
        for other, pose in blocks.items()
        if abs(pose.z - block.z - rise) < HEIGHT_TOLERANCE * size
    )
    apart, other = min(level, default=(size, None))
    # Blocks that stand side by side are a whole size apart.
    return other if apart < 0.8 * size else None
