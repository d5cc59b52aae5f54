"""What touches what: the arm, the block in its hand, the other blocks, the table and obstacles."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, NamedTuple
from xml.etree import ElementTree

import pinocchio

from strips_planner_ros.model.errors import refusal
from strips_planner_ros.sim.arm.cell import Cell
from strips_planner_ros.sim.arm.spatial import Array, pose_of, transform
from strips_planner_ros.sim.geometry import Pose
from strips_planner_ros.sim.sdf import Size

TABLE, LOAD = "the table", "the held block"
# The held block is taken to be this much smaller all round, so that it can be set down.
GIVE = 0.002
_NOWHERE = Pose(z=-1000.0)
_ADDED = "strips planner solid "


class Contact(NamedTuple):
    """A part of the arm, and what it touches. ``outside`` unless that is the arm itself."""

    part: str
    other: str
    outside: bool

    def __str__(self) -> str:
        return f"{self.part} would hit {self.other}"


class _Solid(NamedTuple):
    name: str
    link: str
    size: Size
    pose: Pose


class Collisions:
    """Everything but the arm is grown by ``margin``. ``arrange`` says where the blocks are."""

    def __init__(self, cell: Cell, blocks: Iterable[str], margin: float) -> None:
        self._robot, self._blocks = cell.robot, tuple(blocks)
        solids = _solids(cell, self._blocks, margin)
        text = _with_solids(cell.robot.urdf.text, solids)
        self._model = pinocchio.buildModelFromXML(text)
        self._shapes = read_shapes(cell, self._model, text, pinocchio.COLLISION)
        shapes = list(self._shapes.geometryObjects)
        links = [self._model.frames[shape.parentFrame].name for shape in shapes]
        self._added = [links.index(f"{_ADDED}{number}") for number in range(len(solids))]
        names = {number: f"the link {link}" for number, link in enumerate(links)}
        names |= {number: solid.name for number, solid in zip(self._added, solids, strict=True)}
        self._in_hand = pinocchio.SE3(shapes[self._added[-1]].placement)
        self._pair_up([shape.parentJoint for shape in shapes], names, cell)
        self.arrange({})

    def arrange(self, poses: Mapping[str, Pose], load: str | None = None) -> None:
        """``load`` is the block in the hand, which moves with the arm from now on."""
        shapes = self._shapes.geometryObjects
        for name, number in zip(self._blocks, self._added, strict=False):
            place = _NOWHERE if name == load else poses.get(name, _NOWHERE)
            shapes[number].placement = transform(place)
        shapes[self._added[-1]].placement = self._in_hand if load else transform(Pose(z=2000.0))

    def contacts(self, posture: Array, grip: float) -> set[Contact]:
        shapes, results = self._shapes, self._results
        whole = self._robot.configuration(posture, grip)
        if not pinocchio.computeCollisions(self._model, self._data, shapes, results, whole, True):
            return set()
        pairs = enumerate(self._pairs)
        return {pair for index, pair in pairs if pinocchio.computeCollision(shapes, results, index)}

    def _pair_up(self, joints: list[int], names: Mapping[int, str], cell: Cell) -> None:
        """Leaves out what must touch: neighbouring links, and the parts of the hand."""
        model, robot = self._model, self._robot
        wrist = model.getJointId(robot.urdf.carriers(robot.tool_link)[-1])
        bodies = [wrist if wrist in model.supports[joint] else joint for joint in joints]
        outside = set(self._added[:-1])
        self._pairs: list[Contact] = []
        for pair in combinations(range(len(joints)), 2):
            inner, outer = sorted(pair, key=bodies.__getitem__)
            jointed = model.parents[bodies[outer]] == bodies[inner] and inner not in outside
            if bodies[inner] != bodies[outer] and not jointed:
                self._shapes.addCollisionPair(pinocchio.CollisionPair(inner, outer))
                self._pairs.append(Contact(names[outer], names[inner], inner in outside))
        self._data, self._results = model.createData(), pinocchio.GeometryData(self._shapes)


def read_shapes(cell: Cell, model: Any, text: str, kind: Any) -> Any:
    """The URDF's visual or collision geometry. Raises ``ModelError`` if a mesh is missing."""
    try:
        return pinocchio.buildGeomFromUrdfString(model, text, kind, package_dirs=[*cell.packages])
    except (ValueError, RuntimeError) as error:
        hint = "name the folder that holds its package under 'packages' in the cell file"
        raise refusal(f"{cell.urdf_file}: {error}", hint) from None


def _solids(cell: Cell, blocks: Iterable[str], margin: float) -> list[_Solid]:
    """The blocks first, and the held block last."""

    def grown(size: Size, by: float) -> Size:
        return size[0] + 2 * by, size[1] + 2 * by, size[2] + 2 * by

    robot, cube = cell.robot, (cell.block_size,) * 3
    fixed = [(TABLE, cell.table), *cell.obstacles.items()]
    return [
        *(_Solid(name, robot.urdf.root, grown(cube, margin), Pose()) for name in blocks),
        *(_Solid(name, robot.urdf.root, grown(b.size, margin), b.centre) for name, b in fixed),
        _Solid(LOAD, robot.tool_link, grown(cube, -margin - GIVE), pose_of(robot.tool_offset)),
    ]


def _with_solids(urdf: str, solids: Iterable[_Solid]) -> str:
    """As links of the URDF, they need no import of a library whose name varies by version."""
    root, add = ElementTree.fromstring(urdf), ElementTree.SubElement
    for number, (_, link, size, at) in enumerate(solids):
        name = f"{_ADDED}{number}"
        geometry = add(add(add(root, "link", name=name), "collision"), "geometry")
        add(geometry, "box", size=" ".join(map(str, size)))
        joint = add(root, "joint", name=f"{name} mount", type="fixed")
        add(joint, "parent", link=link)
        add(joint, "child", link=name)
        add(joint, "origin", xyz=f"{at.x} {at.y} {at.z}", rpy=f"{at.roll} {at.pitch} {at.yaw}")
    return ElementTree.tostring(root, "unicode")
