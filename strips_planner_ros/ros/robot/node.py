"""The node that runs on the robot: it serves ``perform`` by bindings, and perceives by rules."""

from itertools import islice, product
from typing import TYPE_CHECKING, Any

from visualization_msgs.msg import Marker, MarkerArray

from strips_planner_ros.model.plan import Step
from strips_planner_ros.pddl.report import harmless
from strips_planner_ros.robot.bindings import parameters_of
from strips_planner_ros.robot.description import Description
from strips_planner_ros.robot.values import MistakeError, filled, placeholders
from strips_planner_ros.ros.onlooker import Onlooker
from strips_planner_ros.ros.process import STEADY_CLOCK
from strips_planner_ros.ros.robot.channels import (
    ActionChannel,
    Channel,
    ServiceChannel,
    TopicChannel,
)
from strips_planner_ros.ros.robot.checking import connecting
from strips_planner_ros.ros.robot.performers import PerformerChannel
from strips_planner_ros.ros.robot.senses import Senses
from strips_planner_ros.ros.skill_server import Execution, SkillError, SkillServer, Steps

if TYPE_CHECKING:
    from strips_planner_ros.ros.robot.manipulator import Manipulator

_CHANNELS = {
    "action": ActionChannel,
    "service": ServiceChannel,
    "topic": TopicChannel,
    "performer": PerformerChannel,
}
_PERIOD = 0.02
_MOST_REHEARSED = 500


class RobotNode(SkillServer):
    """It notes the file's mistakes in ``robot.faults``, and does nothing until ``start``."""

    def __init__(
        self, robot: Description, is_dry: bool = False, name: str = "robot", **options: Any
    ) -> None:
        super().__init__(name, period=_PERIOD, **options)
        self.robot, self._is_dry = robot, is_dry
        self.senses = Senses(self, robot)
        self.channels: dict[str, list[Channel]] = {action: [] for action in robot.bindings}
        for action, bindings in robot.bindings.items():
            for binding in bindings:
                with connecting(robot, *binding.path):
                    channel = _CHANNELS[binding.kind](self, binding)
                    self._rehearse(action, channel)
                    self.channels[action].append(channel)
        self.manipulator: Manipulator | None = None
        if "manipulator" in robot.data:
            with connecting(robot, "manipulator"):
                self.manipulator = self._new_manipulator()

    def start(self) -> None:
        self.senses.start()
        for action in self.robot.problem.domain.actions if self._is_dry else ():
            self.skill(action)(self._pretend)  # Unless this node turns out to serve it.
        if self.manipulator:
            self.manipulator.start()
        for action in self.channels:
            self.skill(action)(self._perform)
        self._onlooker = Onlooker(self, "strips_planner")
        self._markers = self.create_publisher(MarkerArray, "markers", 1)
        self.create_timer(0.5, self._show, clock=STEADY_CLOCK)

    def _new_manipulator(self) -> "Manipulator":
        try:
            from strips_planner_ros.ros.robot.manipulator import Manipulator
        except ModuleNotFoundError as error:
            hint = "run `pip install 'strips_planner_ros[arm]'`"
            raise MistakeError((), f"the arm needs {error.name}", hint) from None
        return Manipulator(self, self.robot, self.senses, self._is_dry)

    def _rehearse(self, action: str, channel: Channel) -> None:
        """Build its message for each object, so that a mistake shows before anything moves."""
        problem, settings = self.robot.problem, channel.binding.settings
        used = {name for _, _, name in placeholders(settings)}
        parameters = parameters_of(problem.domain.actions[action])
        choices = {n: problem.objects_of(types) for n, types in parameters.items() if n in used}
        for row in islice(product(*choices.values()), _MOST_REHEARSED):
            channel.message(
                filled(settings, dict(zip(choices, row, strict=True)), self.robot.tables)
            )

    def _perform(self, execution: Execution, *arguments: str) -> Steps:
        names = parameters_of(self.robot.problem.domain.actions[execution.action])
        values, channels = dict(zip(names, arguments, strict=True)), self.channels[execution.action]
        try:
            steps = [filled(c.binding.settings, values, self.robot.tables) for c in channels]
            messages = [c.message(settings) for c, settings in zip(channels, steps, strict=True)]
        except MistakeError as mistake:
            raise SkillError(str(mistake)) from None
        for channel, settings, message in zip(channels, steps, messages, strict=True):
            if self._is_dry:
                print(harmless(f"would send to {channel.name}: {message}"), flush=True)
            else:
                yield from channel.perform(settings, execution)
        return None

    def _pretend(self, execution: Execution, *arguments: str) -> None:
        """Stands in for a skill server in another namespace."""
        print(
            harmless(f"would have {Step(execution.action, arguments).name} performed"), flush=True
        )

    def _show(self) -> None:
        if not self._markers.get_subscription_count():
            return
        markers = [self._onlooker.marker(self.robot.frame, 0.05 if self.manipulator else 0.2)]
        for name, region in self.robot.regions.items():
            (left, right), (near, far) = region["x"], region["y"]
            centre = ((left + right) / 2, (near + far) / 2, 0.0)
            markers += self._marked(name, centre, (right - left, far - near, 0.01))
        size = 0.04 if self.manipulator else 0.3
        for name, track in self.senses.tracks.items():
            markers += self._marked(name, track.pose[:3], (size,) * 3)
        self._markers.publish(MarkerArray(markers=markers))

    def _marked(
        self, name: str, centre: tuple[float, ...], size: tuple[float, ...]
    ) -> list[Marker]:
        body, title = (
            Marker(ns=name, type=Marker.CUBE),
            Marker(ns=name, id=1, type=Marker.TEXT_VIEW_FACING, text=name),
        )
        for marker in (body, title):
            marker.header.frame_id, place = self.robot.frame, marker.pose.position
            place.x, place.y, place.z = map(float, centre)
        body.scale.x, body.scale.y, body.scale.z = map(float, size)
        body.color.b, body.color.a, title.color.a = 1.0, 0.3, 1.0
        title.scale.z = min(size[:2]) / 3
        return [body, title]
