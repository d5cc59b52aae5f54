"""What the simulation's nodes share: the scenario, the scene, and a say in how fast time runs."""

import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from strips_planner_ros.model.errors import refusal
from strips_planner_ros.ros.simulation.messages import CODECS, stamp
from strips_planner_ros.sim.scenario import SCENARIOS, load_scenario
from strips_planner_ros.sim.scene import Scene, Topic

# A Header on this topic lets the built-in simulator run until its stamp. Its frame_id says who
# allows it. While the skills take part, time runs as fast as everyone allows.
PACE = "pace"
DRIVER = "skills"
# Sentences about simulated faults, for the mission to tell.
STORY = "story"
NO_SEED = -1

# A controller must act on the newest pulse, not work through old ones.
NEWEST = QoSProfile(depth=1)
ALL = QoSProfile(depth=100)


class Participant(Node):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        kind = self.setting("scenario", "shakey", f"One of: {', '.join(SCENARIOS)}")
        world = self.setting("world", "", "A world file, instead of the scenario's own")
        seed = self.setting("seed", NO_SEED, "Varies the start and the goal, unless negative")
        self.faults: bool = self.setting("faults", False, "Add faults of skills and sensors")
        if kind not in SCENARIOS:
            raise refusal(f"no scenario {kind!r}: {', '.join(SCENARIOS)} exist")
        self.scenario = load_scenario(
            kind, Path(world) if world else None, None if seed < 0 else seed
        )
        self.scene = Scene()
        self._pace = self.create_publisher(Header, PACE, ALL)

    def setting(self, name: str, default: Any, description: str) -> Any:
        descriptor = ParameterDescriptor(description=description, read_only=True)
        return self.declare_parameter(name, default, descriptor).value

    def start(self, resources: ExitStack) -> None:
        """Start other processes, which ``resources`` will end."""

    def trouble(self) -> str:
        """Why the node cannot go on, if it cannot."""
        return ""

    def follow_scene(self, on_pulse: Callable[[], None]) -> None:
        """Keep ``scene`` up to date, and call ``on_pulse`` at each pulse once it is complete."""
        *others, pulse = self.scenario.readings
        for topic in others:
            self.listen(topic, lambda reading: reading.update(self.scene))

        def update(reading: Any) -> None:
            if abs(reading.time - self.scene.time) < self.scenario.period / 2:
                return  # Gazebo sends joint states with each step of its physics.
            reading.update(self.scene)
            if self.scenario.sees_all(self.scene):
                on_pulse()

        self.listen(pulse, update, NEWEST)

    def listen(self, topic: Topic, take: Callable[[Any], None], qos: QoSProfile = ALL) -> Any:
        """Pass each value to ``take``, which may refuse it with ``ValueError``."""
        codec = CODECS[topic.kind]

        def receive(message: Any) -> None:
            try:
                if not _is_sane(value := codec.from_ros(message)):
                    raise ValueError("a number is not finite, or is far too large")
                take(value)
            except ValueError as error:
                warning = f"Ignored a message on {topic.name}: {error}"
                self.get_logger().warning(warning, throttle_duration_sec=1.0)

        return self.create_subscription(codec.message, topic.name, receive, qos)

    def senders(self, topics: Iterable[Topic]) -> dict[str, Callable[[Any], None]]:
        """For each topic's name, a function that publishes a plain value."""

        def send(publisher: Any, topic: Topic, value: Any) -> None:
            publisher.publish(CODECS[topic.kind].to_ros(value))

        return {
            t.name: partial(send, self.create_publisher(CODECS[t.kind].message, t.name, ALL), t)
            for t in topics
        }

    def allow(self, who: str, until: float) -> None:
        """Let simulated time run until then. Zero withdraws."""
        self._pace.publish(Header(stamp=stamp(until), frame_id=who))


def _is_sane(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_sane, value))
    return not isinstance(value, float) or (math.isfinite(value) and abs(value) < 2**31)
