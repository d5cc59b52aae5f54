"""Listens to a robot's ordinary topics, and reports what its perception rules make of them."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time

from strips_planner_ros.msg import Observation
from strips_planner_ros.robot.description import Description
from strips_planner_ros.robot.rules import MAX_AGE, Gauge, Sighting, Verdict
from strips_planner_ros.robot.values import MistakeError, Path
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.robot.calls import seconds_now
from strips_planner_ros.ros.robot.checking import connecting
from strips_planner_ros.ros.robot.messages import field_of, type_named
from strips_planner_ros.sim.geometry import Pose, Quaternion

_PERIOD = 0.1
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_MOST_DETECTED = 1000
# Seconds for which a detection is followed after it has turned stale.
_MEMORY = 10.0


@dataclass
class Feed:
    """A topic that a rule depends on. ``lag`` is how far the last stamp was behind this clock."""

    path: Path
    topic: str
    kind: Any
    messages: int = 0
    lag: float | None = None
    refusal: str = ""


@dataclass
class Track:
    pose: Pose
    kind: tuple[str, ...]
    expiry: float


class Senses:
    """Subscriptions are best effort, which suits reliable publishers as well."""

    def __init__(self, node: Node, robot: Description) -> None:
        self._node, self._robot = node, robot
        self.feeds: list[Feed] = []
        self.tracks: dict[str, Track] = {}
        self._expiries: dict[Path, float] = {}
        self._transforms: Any = None
        if robot.data.get("tracks") and find_spec("tf2_ros"):
            import tf2_ros

            self._transforms = tf2_ros.Buffer()
            self._listener = tf2_ros.TransformListener(self._transforms, node)
        for index, track in enumerate(robot.data.get("tracks", ())):
            with connecting(robot, "tracks", index):
                self._track(("tracks", index), track)
        for rule in robot.rules:
            if isinstance(rule, Gauge):
                with connecting(robot, *rule.path):
                    self._gauge(rule)

    def start(self) -> None:
        self._publisher = self._node.create_publisher(Observation, "observations", qos.OBSERVATIONS)
        if self._robot.rules:
            self._node.create_timer(_PERIOD, self._report)

    def listen(self, path: Path, topic: str, kind: Any, take: Callable[[Any], None]) -> None:
        """``take`` may refuse a message with ``ValueError``."""
        self.feeds.append(feed := Feed(path, topic, kind))

        def receive(message: Any) -> None:
            feed.messages += 1
            if stamp := _stamp_of(message):
                feed.lag = seconds_now(self._node) - stamp
            try:
                take(message)
            except ValueError as error:
                feed.refusal = str(error)
                self._node.get_logger().warning(
                    f"Ignored a message on {topic}: {error}", throttle_duration_sec=2.0
                )

        self._node.create_subscription(kind, topic, receive, qos_profile_sensor_data)

    def _expiry(self, settings: Mapping[str, Any], message: Any) -> float:
        now = seconds_now(self._node)
        return min(_stamp_of(message) or now, now) + float(settings.get("max_age", MAX_AGE))

    def _gauge(self, gauge: Gauge) -> None:
        settings = gauge.settings
        kind = type_named(settings.get("type", "sensor_msgs/JointState"), "msg")
        if "field" in settings and not isinstance(
            field_of(kind(), settings["field"], ("field",)), int | float
        ):
            raise MistakeError(("field",), f"'{settings['field']}' is not a number")

        def take(message: Any) -> None:
            if "field" in settings:
                gauge.read(float(field_of(message, settings["field"])))
            elif str(settings["joint"]) in message.name[: len(message.position)]:
                gauge.read(message.position[message.name.index(str(settings["joint"]))])
            else:
                return
            self._expiries[gauge.path] = self._expiry(settings, message)

        self.listen(gauge.path, settings["topic"], kind, take)

    def _track(self, path: Path, settings: Mapping[str, Any]) -> None:
        if "detections" in settings:
            kind = type_named("vision_msgs/Detection3DArray", "msg", ("detections",))
            self.listen(path, settings["topic"], kind, partial(self._on_detections, settings))
            return
        kind, name = type_named(settings["type"], "msg"), str(settings["object"]).lower()
        field = settings.get(
            "field", "pose.pose" if hasattr(getattr(kind(), "pose", 0), "pose") else "pose"
        )
        if not (
            hasattr(field_of(kind(), field, ("field",)), "orientation") and hasattr(kind, "header")
        ):
            raise MistakeError(
                ("type",), f"expected a message with a header and a pose in '{field}'"
            )
        types = self._robot.problem.objects.get(name, ())

        def take(message: Any) -> None:
            pose = self._located(field_of(message, field), message.header)
            self.tracks[name] = Track(pose, types, self._expiry(settings, message))

        self.listen(path, settings["topic"], kind, take)

    def _on_detections(self, settings: Mapping[str, Any], array: Any) -> None:
        """A detection is named by its id, or else its class. One that is missed is not absent."""
        seen: dict[str, list[Pose]] = {}
        for detection in array.detections:
            best = max(
                (r.hypothesis for r in detection.results), key=lambda h: h.score, default=None
            )
            if best is None or best.score >= settings.get("min_score", 0.0):
                header = detection.header if detection.header.frame_id else array.header
                name = (detection.id or (best.class_id if best else "")).lower()
                seen.setdefault(name, []).append(self._located(detection.bbox.center, header))
        usual = (str(settings["detections"]).lower(),)
        unfit = [
            name for name, poses in seen.items() if len(poses) > 1 or not _NAME.fullmatch(name)
        ]
        for name in seen.keys() - unfit:
            if name in self.tracks or len(self.tracks) < _MOST_DETECTED:
                types = self._robot.problem.objects.get(name, usual)
                self.tracks[name] = Track(seen[name][0], types, self._expiry(settings, array))
        if unfit:
            raise ValueError(f"{unfit[0]!r} is no name, or is that of several detections")

    def _located(self, pose: Any, header: Any) -> Pose:
        """In the robot's own frame."""
        point, turn = _vector(pose.position), _quaternion(pose.orientation)
        frame = header.frame_id.lstrip("/")
        if frame != self._robot.frame:
            target, stamp = self._robot.frame, Time.from_msg(header.stamp)
            if not (
                frame and self._transforms and self._transforms.can_transform(target, frame, stamp)
            ):
                raise ValueError(f"there is no transform from the frame {frame!r} to {target!r}")
            shift = self._transforms.lookup_transform(target, frame, stamp).transform
            rotation = _quaternion(shift.rotation)
            inverse = (-rotation[0], -rotation[1], -rotation[2], rotation[3])
            turned = _product(_product(rotation, point), inverse)
            x, y, z, w = (a + b for a, b in zip(turned, _vector(shift.translation), strict=True))
            point, turn = (x, y, z, w), _product(rotation, turn)
        if not all(map(math.isfinite, (*point, *turn))):
            raise ValueError("a pose is not finite")
        return Pose.from_quaternion(*point[:3], turn)

    def _report(self) -> None:
        now, problem = seconds_now(self._node), self._robot.problem
        ancestry = problem.domain.supertypes
        things = {
            name: Sighting(
                t.pose[:3], frozenset().union(*(ancestry[k] for k in t.kind)), now <= t.expiry
            )
            for name, t in self.tracks.items()
        }
        verdicts: list[Verdict] = []
        for rule in self._robot.rules:
            if isinstance(rule, Gauge):
                verdicts.append(rule.verdict(now <= self._expiries.get(rule.path, -1.0)))
            else:
                verdicts += rule.verdicts(things, self._robot.regions, problem)
        new = (f"{n} - {t.kind[0]}" for n, t in self.tracks.items() if n not in problem.objects)
        self._publisher.publish(
            Observation(
                source=self._node.get_fully_qualified_name(),
                facts=[fact for _, fact in verdicts if fact],
                unknown=[subject for subject, fact in verdicts if not fact],
                objects=list(new),
            )
        )
        # Its facts are unknown by now. A tracker that invents names must not fill the table.
        for name, track in list(self.tracks.items()):
            if name not in problem.objects and now > track.expiry + _MEMORY:
                del self.tracks[name]


def _stamp_of(message: Any) -> float:
    """Zero if it has none."""
    return (
        Time.from_msg(message.header.stamp).nanoseconds / 1e9 if hasattr(message, "header") else 0.0
    )


def _vector(point: Any) -> Quaternion:
    return point.x, point.y, point.z, 0.0


def _quaternion(turn: Any) -> Quaternion:
    return turn.x, turn.y, turn.z, turn.w


def _product(a: Quaternion, b: Quaternion) -> Quaternion:
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )
