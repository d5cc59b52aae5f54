"""The world file, and the variations of it that a seed picks."""

import json
import math
import random
import string
from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from strips_planner_ros.model.errors import Diagnostic, ModelError, Position, refusal
from strips_planner_ros.pddl.documents import Document, load_document
from strips_planner_ros.pddl.reader import read_source
from strips_planner_ros.sim.arm.cell import DEFAULT_CELL, Cell, read_cell
from strips_planner_ros.sim.arm.table import free_spots
from strips_planner_ros.sim.geometry import Pose
from strips_planner_ros.sim.scene import ROBOT

SCHEMA = json.loads(Path(__file__).with_name("world.schema.json").read_bytes())
# Names that the Gazebo world gives to its own models.
RESERVED = (ROBOT, "world", "furniture", "camera", "sun")
# A seed adds blocks until there are so many, and builds no tower higher.
SEEDED_BLOCKS = 4


class World(NamedTuple):
    cell: Cell
    poses: Mapping[str, Pose]
    goal: str
    goal_position: Position | None = None


def read_world(path: Path) -> World:
    """Raises ``ModelError`` with every fault in the file."""
    document = load_document(read_source(path), SCHEMA)
    cell = read_cell(path.parent / document.data.get("cell", DEFAULT_CELL))
    if faults := list(_faults(document, cell)):
        raise ModelError(faults)
    blocks = {name.lower(): entry for name, entry in document.data["blocks"].items()}
    poses = {
        name: Pose.at(complex(*entry["at"]), entry.get("yaw", 0.0), cell.resting_height)
        for name, entry in blocks.items()
        if "at" in entry
    }
    above = {entry["on"].lower(): name for name, entry in blocks.items() if "on" in entry}
    for name in list(poses):
        while upper := above.get(name):
            x, y, z, yaw = poses[name][:4]
            poses[upper] = Pose(x, y, z + cell.block_size, blocks[upper].get("yaw", yaw))
            name = upper
    if floating := [name for name in document.data["blocks"] if name.lower() not in poses]:
        message = "'{}' is in a tower that does not stand on the table"
        raise ModelError(document.fault(["blocks", n], message.format(n)) for n in floating)
    poses = {name: poses[name] for name in blocks}
    return World(cell, poses, document.data["goal"], document.position(["goal"]))


def _faults(document: Document, cell: Cell) -> Iterator[Diagnostic]:
    blocks = document.data["blocks"]
    taken, free = set(RESERVED), {name.lower() for name in blocks}
    for name, entry in blocks.items():
        path = ["blocks", name]
        if name.lower() in taken:
            yield document.fault(path, f"the name '{name}' is taken")
        taken.add(name.lower())
        if ("at" in entry) == ("on" in entry):
            yield document.fault(path, f"'{name}' must have either 'at' or 'on'")
        elif "at" in entry and not cell.table.contains(entry["at"]):
            yield document.fault([*path, "at"], f"'{name}' is not on the table")
        elif "on" in entry and entry["on"].lower() not in free:
            message = f"there is no block '{entry['on']}' with nothing else on it"
            yield document.fault([*path, "on"], message)
        free.discard(entry.get("on", "").lower())
    standing = [(name, entry["at"]) for name, entry in blocks.items() if "at" in entry]
    for (other, first), (name, second) in combinations(standing, 2):
        if math.dist(first, second) < math.sqrt(2) * cell.block_size:
            yield document.fault(["blocks", name], f"'{name}' is too close to '{other}'")


def vary(world: World, seed: int) -> World:
    """The blocks in other towers, and a goal tower of which no part stands yet."""
    cell, chance = world.cell, random.Random(seed)
    spare = [letter for letter in string.ascii_lowercase if letter not in world.poses]
    names = [*world.poses, *spare][: max(SEEDED_BLOCKS, len(world.poses))]
    wanted = list(pairwise(chance.sample(names, chance.randint(3, SEEDED_BLOCKS))))
    poses: dict[str, Pose] = {}
    towers: list[list[str]] = []
    for name in chance.sample(names, len(names)):
        spots = free_spots(cell, poses.values())
        bases = [t for t in towers if len(t) < SEEDED_BLOCKS and (name, t[-1]) not in wanted]
        if bases and (not spots or chance.random() < 0.45):
            tower = chance.choice(bases)
            top = poses[tower[-1]]
            poses[name] = top._replace(z=top.z + cell.block_size)
            tower.append(name)
        elif spots:
            yaw = chance.uniform(-math.pi, math.pi)
            poses[name] = Pose.at(chance.choice(spots), yaw, cell.resting_height)
            towers.append([name])
        else:
            raise refusal("the cell's area is too small for a seed to vary")
    goal = " ".join(f"(on {upper} {lower})" for upper, lower in wanted)
    return World(cell, {name: poses[name] for name in names}, f"(and {goal})")
