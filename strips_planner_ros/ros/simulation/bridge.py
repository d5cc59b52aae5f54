"""A small stand-in for ``ros_gz_bridge``, for the scenario's topics alone."""

import json
from contextlib import ExitStack
from functools import partial
from typing import Any

from strips_planner_ros.ros.simulation.children import Child, SimulationError
from strips_planner_ros.ros.simulation.installation import INSTALL, find_gazebo
from strips_planner_ros.ros.simulation.messages import CODECS
from strips_planner_ros.ros.simulation.participant import Participant
from strips_planner_ros.sim.scene import CLOCK, News, Topic


def order(verb: str, name: str, topic: Topic, value: Any = None) -> str:
    """A line for the relay."""
    message = {} if value is None else CODECS[topic.kind].to_gazebo(value)
    return json.dumps({"do": verb, "topic": name, "type": topic.kind.value[1], "message": message})


class BridgeNode(Participant):
    def __init__(self) -> None:
        super().__init__("bridge")
        readings = (CLOCK, *self.scenario.readings)
        self._send = self.senders(readings)
        self._is_news = News()
        self._readings = {name: topic for topic in readings for name in topic.gazebo}

    def start(self, resources: ExitStack) -> None:
        gazebo = find_gazebo()
        if (command := gazebo.relay()) is None:
            raise SimulationError(
                "no python3 beside `gz` or on the PATH has Gazebo's bindings. "
                f"Run `{INSTALL}`, or use `ros2 launch` with ros_gz_bridge."
            )
        self._relay = resources.enter_context(
            Child("the relay", command, self._on_line, gazebo.environment)
        )
        for topic in self.scenario.commands:
            for name in topic.gazebo:
                self._relay.write(order("advertise", name, topic))
            self.listen(topic, partial(self._on_command, topic))
        for name, topic in self._readings.items():
            self._relay.write(order("subscribe", name, topic))

    def trouble(self) -> str:
        return self._relay.ending()

    def _on_command(self, topic: Topic, value: Any) -> None:
        for name in topic.gazebo:
            self._relay.write(order("publish", name, topic, value))

    def _on_line(self, line: str) -> None:
        if line.startswith("{"):
            data = json.loads(line)
            topic = self._readings[data["topic"]]
            if self._is_news(reading := CODECS[topic.kind].from_gazebo(data["message"])):
                self._send[topic.name](reading)
        else:
            self.get_logger().warning(line)
