"""The world file, and the variations of it that a seed picks."""

import cmath
import json
import math
import random
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from strips_planner_ros.model.errors import Diagnostic, ModelError, Position, Source, refusal
from strips_planner_ros.pddl.documents import Document, load_document
from strips_planner_ros.sim.geometry import Point, Pose
from strips_planner_ros.sim.scene import ROBOT
from strips_planner_ros.sim.shakey.floor import (
    CORE_INSET,
    DOOR_WIDTH,
    RADIUS,
    ROCKER_TRAVEL,
    ROCKER_WIDTH,
    WALL_THICKNESS,
    Door,
    Floor,
    Room,
    Switch,
)

SCHEMA = json.loads(Path(__file__).with_name("world.schema.json").read_bytes())
SMALLEST_ROOM = 4.0
# Names that the Gazebo world gives to its own models.
RESERVED = (ROBOT, "world", "building", "camera", "sun")


class World(NamedTuple):
    floor: Floor
    poses: Mapping[str, Pose]
    goal: str
    goal_position: Position | None = None


def read_world(source: Source) -> World:
    """Raises ``ModelError`` with every fault in the file."""
    document = load_document(source, SCHEMA)
    faults = list(_clashing_names(document))
    rooms = dict(_rooms(document, faults))
    if faults:
        raise ModelError(faults)
    doors, switches = (
        dict(_doors(document, rooms, faults)),
        dict(_switches(document, rooms, faults)),
    )
    poses = dict(_bodies(document, rooms, faults))
    if faults:
        raise ModelError(faults)
    floor = Floor(rooms, doors, switches, tuple(name for name in poses if name != ROBOT))
    for name, entry, _ in _entries(document, "doors"):
        poses[name] = doors[name].leaf(entry.get("open", True))
    for name, entry, _ in _entries(document, "switches"):
        poses[name] = switches[name].rocker(ROCKER_TRAVEL if entry.get("on") else -ROCKER_TRAVEL)
    return World(floor, poses, document.data["goal"], document.position(["goal"]))


def _entries(document: Document, section: str) -> Iterator[tuple[str, Any, list[str]]]:
    """Each entry's name, in lower case as PDDL has it, its value and its path."""
    for key, entry in document.data.get(section, {}).items():
        yield key.lower(), entry, [section, key]


def _clashing_names(document: Document) -> Iterator[Diagnostic]:
    taken = set(RESERVED)
    for section in ("rooms", "doors", "switches", "boxes"):
        for name, _, path in _entries(document, section):
            if name in taken:
                yield document.fault(path, f"the name '{name}' is taken")
            taken.add(name)


def _rooms(document: Document, faults: list[Diagnostic]) -> Iterator[tuple[str, Room]]:
    rooms: dict[str, Room] = {}
    for name, entry, path in _entries(document, "rooms"):
        room = Room(*map(complex, entry["x"], entry["y"]))
        if room.depth(room.centre) < SMALLEST_ROOM / 2:
            need = f"at least {SMALLEST_ROOM:g} m each way, from low to high"
            faults.append(document.fault(path, f"'{name}' must measure {need}"))
        for other, (low, high) in rooms.items():
            spans = room.high - low, high - room.low
            if all(span.real > 0 and span.imag > 0 for span in spans):
                faults.append(document.fault(path, f"'{name}' overlaps '{other}'"))
        rooms[name] = room
        yield name, room


def _facing(rooms: Mapping[str, Room], point: Point, width: float) -> list[tuple[str, Point]]:
    """The rooms with ``width`` of wall centred on the point, each with the way into it."""
    return [
        (name, inward)
        for name, room in rooms.items()
        for inward in (1 + 0j, 1j, -1 + 0j, -1j)
        if room.depth(point) == 0 and room.depth(point + inward * width / 2) > width / 2 - 1e-9
    ]


def _doors(
    document: Document, rooms: Mapping[str, Room], faults: list[Diagnostic]
) -> Iterator[tuple[str, Door]]:
    placed: list[Point] = []
    for name, entry, path in _entries(document, "doors"):
        centre = complex(*entry["at"])
        sides = _facing(rooms, centre, DOOR_WIDTH)
        if len(sides) != 2:
            need = f"on a wall between two rooms, {DOOR_WIDTH / 2:g} m or more from their corners"
            faults.append(document.fault(path, f"'{name}' must be {need}"))
        elif any(abs(centre - other) < 2 * DOOR_WIDTH for other in placed):
            need = f"{2 * DOOR_WIDTH:g} m from other doors, to have room to slide"
            faults.append(document.fault(path, f"'{name}' must be {need}"))
        else:
            placed.append(centre)
            yield name, Door(centre, sides[1][1], (sides[0][0], sides[1][0]))


def _switches(
    document: Document, rooms: Mapping[str, Room], faults: list[Diagnostic]
) -> Iterator[tuple[str, Switch]]:
    for name, entry, path in _entries(document, "switches"):
        point = complex(*entry["at"])
        sides = _facing(rooms, point, 4 * ROCKER_WIDTH)
        if len(sides) == 1:
            yield name, Switch(Pose.at(point, cmath.phase(sides[0][1])), sides[0][0])
        else:
            need = f"on an outer wall, {2 * ROCKER_WIDTH:g} m or more from the corners"
            faults.append(document.fault(path, f"'{name}' must be {need}"))


def _bodies(
    document: Document, rooms: Mapping[str, Room], faults: list[Diagnostic]
) -> Iterator[tuple[str, Pose]]:
    entries = [(ROBOT, document.data["robot"], ["robot"]), *_entries(document, "boxes")]
    for name, entry, path in entries:
        point = complex(*entry["at"])
        if max(room.depth(point) for room in rooms.values()) < RADIUS + WALL_THICKNESS / 2:
            faults.append(document.fault(path, f"'{name}' must be in a room, clear of its walls"))
        yield name, Pose.at(point, entry.get("yaw", 0.0))
    for (other, first, _), (name, second, path) in combinations(entries, 2):
        if math.dist(first["at"], second["at"]) < 2 * RADIUS:
            faults.append(document.fault(path, f"'{name}' is too close to '{other}'"))


def free_spot(room: Room, taken: Iterable[Point], chance: random.Random) -> Point | None:
    """A point in the room's core that the robot can drive all round."""
    taken = list(taken)
    spots = room.lattice(CORE_INSET, 0.25)
    free = [spot for spot in spots if all(abs(spot - point) > 2.0 for point in taken)]
    return chance.choice(free) if free else None


def vary(world: World, seed: int) -> World:
    """The same floor with another start and goal, where a box must leave its room."""
    floor, chance = world.floor, random.Random(seed)
    rooms = sorted(floor.rooms)
    if len(rooms) < len(floor.boxes) + 2 or not floor.boxes:
        need = "a box, and two more rooms than boxes"
        raise refusal(f"a seed can vary only a world with {need}")
    if floor.switches and chance.random() < 0.7:
        switch = chance.choice(sorted(floor.switches))
        target = floor.switches[switch].room
        wanted = f"(light-{'off' if floor.switches[switch].is_on(world.poses[switch]) else 'on'}"
        goal = chance.choice([f"{wanted} {switch})", f"(and {wanted} {switch}) (on-floor))"])
    else:
        target = chance.choice(rooms)
        goal = f"(at {chance.choice(floor.boxes)} {target})"
    rooms.remove(target)
    chance.shuffle(rooms)
    poses = dict(world.poses)
    for name, room in zip((ROBOT, *floor.boxes), rooms, strict=False):
        spot = chance.choice(floor.rooms[room].lattice(CORE_INSET, 0.25))
        poses[name] = Pose.at(spot, chance.uniform(-math.pi, math.pi))
    return World(floor, poses, goal)
