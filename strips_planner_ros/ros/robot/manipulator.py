"""The arm's skills and perception, on ros2_control's trajectory and gripper controllers."""

from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState

from strips_planner_ros.msg import Observation
from strips_planner_ros.robot.description import Description
from strips_planner_ros.robot.values import MistakeError
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.robot.calls import Goal, cancelled, found, seconds_now
from strips_planner_ros.ros.robot.joints import Joints
from strips_planner_ros.ros.robot.messages import message_of, type_named
from strips_planner_ros.ros.robot.senses import Senses
from strips_planner_ros.ros.simulation.messages import CODECS
from strips_planner_ros.ros.skill_server import Execution, SkillError, SkillServer, Steps
from strips_planner_ros.sim import scene
from strips_planner_ros.sim.arm.cell import read_cell
from strips_planner_ros.sim.arm.driver import is_still
from strips_planner_ros.sim.arm.perception import facts
from strips_planner_ros.sim.arm.physics import ArmPhysics
from strips_planner_ros.sim.arm.skills import Skills
from strips_planner_ros.sim.arm.topics import GRIPPER, PERIOD, SENSED, TRAJECTORY

_EFFORT = 20.0


class Manipulator:
    """In a dry run the arm and the blocks are read once, and then only a model of them moves."""

    def __init__(self, node: SkillServer, robot: Description, senses: Senses, is_dry: bool) -> None:
        self._node, self._senses, self._is_dry = node, senses, is_dry
        self._settings = settings = robot.data["manipulator"]
        self._cell = read_cell(robot.file(("manipulator", "cell"), settings["cell"]))
        if robot.frame != self._cell.robot.urdf.root:
            raise MistakeError((), f"'frame' must be the URDF's root, {self._cell.robot.urdf.root}")
        self._blocks, self._known = robot.problem.members.get("block", ()), robot.problem.objects
        if not self._blocks or not robot.problem.domain.predicates.keys() >= {*SENSED}:
            raise MistakeError(
                (), f"the arm needs objects of the type block, and {', '.join(SENSED)}"
            )
        self._scene, self._joints = scene.Scene(), Joints()
        self._skills = Skills(self._cell, self._blocks, self._scene)
        self._motions = self._skills.by_action()
        self._model: ArmPhysics | None = None
        self._goals: dict[str, tuple[Any, Goal]] = {}
        self._is_busy, self._told = False, ("", "")
        gripper = settings.get("gripper_type", "ParallelGripperCommand")
        self._kinds = {
            TRAJECTORY.name: type_named(
                "control_msgs/FollowJointTrajectory", "action", ("trajectory",)
            ),
            GRIPPER.name: type_named(f"control_msgs/{gripper}", "action", ("gripper",)),
        }
        self._names = {TRAJECTORY.name: settings["trajectory"], GRIPPER.name: settings["gripper"]}
        self._clients = {t: ActionClient(node, self._kinds[t], self._names[t]) for t in self._kinds}
        topic = settings.get("joint_states", "joint_states")
        senses.listen(("manipulator", "joint_states"), topic, JointState, self._on_joints)

    @property
    def actions(self) -> list[str]:
        return list(self._motions)

    def servers(self) -> list[tuple[str, Any, Callable[[], bool]]]:
        return [
            (self._names[t], self._kinds[t], self._clients[t].server_is_ready) for t in self._kinds
        ]

    def start(self) -> None:
        self._observations = self._node.create_publisher(
            Observation, "observations", qos.OBSERVATIONS
        )
        self._node.create_timer(PERIOD, self._perceive)
        for action in self._motions:
            self._node.skill(action)(self._perform)

    def _on_joints(self, message: JointState) -> None:
        reading = CODECS[scene.Kind.JOINTS].from_ros(message)
        if not all(abs(number) < 1e6 for number in (*reading.positions, *reading.velocities)):
            raise ValueError("a position or a velocity is not a number")
        if self._model is None:
            reading.update(self._scene)
            self._joints.hear(reading.names, reading.positions)

    def _blindness(self, blocks: tuple[str, ...] = ()) -> str:
        """Bring the scene up to date. Returns what is not known, if anything is."""
        if self._model:
            return ""
        robot, tracks = self._cell.robot, self._senses.tracks
        self._scene.time = now = seconds_now(self._node)
        self._scene.poses.update({n: tracks[n].pose for n in self._blocks if n in tracks})
        if stale := self._joints.stale((*robot.joints, robot.gripper.joint)):
            return f"there is no fresh joint state for {stale[0]}"
        unseen = (name for name in blocks if name not in tracks or now > tracks[name].expiry)
        return next((f"{name} has not been seen lately" for name in unseen), "")

    def _stranger(self) -> str:
        """Paths are checked against the file's blocks alone, so no other may be about."""
        for name, track in self._senses.tracks.items():
            is_new = name not in self._known and self._scene.time <= track.expiry
            if is_new and self._cell.workspace.contains(track.pose[:2]):
                return f"{name} is in the workspace, but not among the file's objects"
        return ""

    def _perceive(self) -> None:
        if self._blindness(self._blocks):
            return
        if self._is_dry and self._model is None:
            self._model = ArmPhysics(self._cell, self._scene.poses)
            self._model.posture = self._cell.robot.posture(self._scene.joints)
            self._model.hold_still()
        for _, reading in self._model.step() if self._model else ():
            reading.update(self._scene)
        seen = sorted(map(str, facts(self._cell, self._scene)))
        self._observations.publish(
            Observation(source="manipulator", facts=seen, snapshot_of=SENSED)
        )

    def _perform(self, execution: Execution, *arguments: str) -> Steps:
        if self._is_busy:
            raise SkillError("the arm is busy with another step")
        self._is_busy = True
        try:
            for name, _, is_ready in () if self._is_dry else self.servers():
                yield from found(is_ready, name)
            motion = self._motions[execution.action](*arguments)
            while not (
                trouble := self._blindness(self._blocks) or self._stranger() or self._refusal()
            ):
                if (command := next(motion, None)) is None:
                    return None
                self._send(command)
                yield
            raise SkillError(trouble)
        except scene.SkillError as error:
            raise SkillError(str(error)) from None
        finally:
            yield from self._brake()
            self._is_busy = False

    def _refusal(self) -> str:
        """A gripper that stalls on a block may abort its goal, so only the fingers tell of that."""
        for topic, (_, goal) in self._goals.items():
            if goal.is_over() and goal.response is None:
                return f"{self._names[topic]} rejected the goal"
            is_aborted = goal.is_over() and goal.response.status != GoalStatus.STATUS_SUCCEEDED
            if is_aborted and topic == TRAJECTORY.name:
                return f"{self._names[topic]} gave up: {goal.response.result.error_string}"
        return ""

    def _brake(self) -> Steps:
        """A cancelled controller holds the arm where it is. The gripper keeps what it has."""
        if self._model:
            self._model.hold_still()
        elif TRAJECTORY.name in self._goals:
            goal = self._goals[TRAJECTORY.name][1]
            yield from cancelled(goal.is_over, goal.cancel)
            yield from cancelled(lambda: self._blindness() or is_still(self._cell, self._scene))
        self._goals.clear()
        return None

    def _send(self, command: scene.Command) -> None:
        for topic, value in command.items():
            if topic in self._goals and self._goals[topic][0] == value:
                continue
            if self._model:
                self._model.command(topic, value)
                self._tell(topic, value)
            else:
                self._goals[topic] = value, Goal(self._clients[topic], self._goal(topic, value))

    def _goal(self, topic: str, value: Any) -> Any:
        kind, effort = self._kinds[topic].Goal, self._settings.get("effort", _EFFORT)
        if topic == TRAJECTORY.name:
            goal = message_of(kind, {"goal_time_tolerance": 2.0}, ())
            goal.trajectory = CODECS[scene.Kind.TRAJECTORY].to_ros(value)
            return goal
        command: dict[str, object] = {"position": float(value), "max_effort": effort}
        if isinstance(kind().command, JointState):
            command = {
                "name": [self._cell.robot.gripper.joint],
                "position": [float(value)],
                "effort": [effort],
            }
        return message_of(kind, {"command": command}, ())

    def _tell(self, topic: str, value: Any) -> None:
        what = f"position {value:g}" if topic == GRIPPER.name else _described(value)
        if (topic, what) != self._told:
            self._told = topic, what
            print(f"would send to {self._names[topic]}: {what}", flush=True)


def _described(trajectory: scene.Trajectory) -> str:
    last = trajectory.points[-1]
    ends = ", ".join(f"{position:.3f}" for position in last.positions)
    return f"{len(trajectory.points)} points over {last.time:.1f} s, to [{ends}]"
