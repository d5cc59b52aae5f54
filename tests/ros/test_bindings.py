"""Bindings against mock servers. A preset's tests skip where its interface package is absent."""

from importlib.util import find_spec

import pytest
from geometry_msgs.msg import PoseStamped, Twist
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from node_harness import ABORTED, CANCELED, SUCCEEDED
from rclpy.action import ActionClient
from rclpy.node import Node
from robot_rig import MockServer, Rig
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from strips_planner_ros.msg import Heartbeat, Observation
from trajectory_msgs.msg import JointTrajectory

from strips_planner_ros.model.errors import ModelError
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.robot.calls import Goal
from strips_planner_ros.ros.robot.messages import field_of, type_named

POSE = 'pose: "${poses[x]}"'
#: By preset: its type, its settings, a field of the goal with its value, and a good result.
ACTIONS = {
    "own": (
        "strips_planner_ros/Achieve",
        "action: mock, type: strips_planner_ros/action/Achieve,"
        ' message: {goal: "to ${x}"}, success: {code: 0}',
        ("goal", "to here"),
        {},
    ),
    "navigate_to_pose": ("nav2_msgs/NavigateToPose", POSE, ("pose.pose.orientation.z", 1), {}),
    "follow_joint_trajectory": (
        "control_msgs/FollowJointTrajectory",
        "joints: [a, 1], positions: [0.5, 1], seconds: 2.5",
        ("trajectory.points.0.time_from_start.nanosec", 500_000_000),
        {},
    ),
    "gripper_command": (
        "control_msgs/GripperCommand",
        "position: 0.8, grasp: true",
        ("command.position", 0.8),
        {"stalled": True},
    ),
    "parallel_gripper_command": (
        "control_msgs/ParallelGripperCommand",
        "joint: finger, position: 0",
        ("command.name.0", "finger"),
        {"reached_goal": True},
    ),
    "move_group": (
        "moveit_msgs/MoveGroup",
        f"group: arm, link: tool0, {POSE}",
        ("request.goal_constraints.0.position_constraints.0.header.frame_id", "map"),
        {"error_code.val": 1},
    ),
}


def needs(package):
    if not find_spec(package):
        pytest.skip(f"needs {package}")


@pytest.fixture(params=ACTIONS)
def bound(request, ros, tmp_path):
    name, settings, _, good = ACTIONS[request.param]
    needs(name.split("/")[0])
    preset = "" if request.param == "own" else f"preset: {request.param}, name: mock, "
    rig = Rig(ros, tmp_path, f"actions: {{act: {{{preset}{settings}, timeout: 2}}}}")
    server = MockServer(rig.peer, type_named(name, "action"), "mock")
    for path, value in good.items():
        parent, _, field = path.rpartition(".")
        setattr(field_of(server.result, parent) if parent else server.result, field, value)
    return request.param, rig, server


def test_success_abort_rejection_cancel_and_silence(bound):
    preset, rig, server = bound
    assert rig.perform() == (SUCCEEDED, "")
    field, value = ACTIONS[preset][2]
    assert field_of(server.goals[0], field) == pytest.approx(value)
    server.verdict = "reject"
    assert rig.perform() == (ABORTED, "mock rejected the goal")
    server.verdict, server.result = "abort", type(server.result)()
    assert rig.perform()[0] == ABORTED
    server.verdict = None
    rig.start()
    rig.wait(lambda: len(server.goals) == 3)
    rig.handle.cancel_goal_async()
    assert (rig.finish()[0], server.cancels) == (CANCELED, 1)
    server.is_deaf = True
    rig.start()
    rig.wait(lambda: server.cancels > 2)
    assert not rig.ending.done()
    server.is_deaf = False
    assert rig.finish() == (ABORTED, "mock took more than 2 s")


def test_a_grasp_is_judged_by_the_stall_and_not_by_the_status(ros, tmp_path):
    needs("control_msgs")
    rig = Rig(ros, tmp_path, "actions: {act: {preset: gripper_command, position: 1, grasp: true}}")
    kind = type_named("control_msgs/GripperCommand", "action")
    server = MockServer(rig.peer, kind, "gripper_controller/gripper_cmd")
    server.result = kind.Result(reached_goal=True)
    assert "stalled is False" in rig.perform()[1]
    server.verdict, server.result = "abort", kind.Result(stalled=True)
    assert rig.perform()[0] == SUCCEEDED


def test_the_goal_is_cancelled_when_the_heartbeat_lapses(ros, tmp_path):
    rig = Rig(ros, tmp_path, f"actions: {{act: {{{ACTIONS['own'][1]}}}}}")
    server = MockServer(rig.peer, type_named(ACTIONS["own"][0], "action"), "mock")
    server.verdict, heart = None, rig.peer.create_publisher(Heartbeat, "/beat", qos.HEARTBEAT)
    rig.peer.create_timer(
        0.05, lambda: server.goals or heart.publish(Heartbeat(execution_ids=["0"]))
    )
    rig.start(heartbeat_topic="/beat", heartbeat_timeout=2.0)
    assert (rig.finish(), server.cancels) == ((ABORTED, "the planner's heartbeat lapsed"), 1)


def test_a_sequence_stops_at_a_failure_and_a_repeated_topic_ends_with_its_halt(ros, tmp_path):
    rig = Rig(
        ros,
        tmp_path,
        """actions:
          act:
            - {service: lamp, type: std_srvs/srv/SetBool, message: {data: true}}
            - {topic: cmd_vel, type: geometry_msgs/Twist, message: {linear: {x: 1}},
               rate: 20, duration: 0.3, halt: {}}""",
    )
    answers, speeds = [False, True], []
    rig.peer.create_service(SetBool, "lamp", lambda *_: SetBool.Response(success=answers.pop(0)))
    rig.peer.create_subscription(Twist, "cmd_vel", lambda twist: speeds.append(twist.linear.x), 100)
    assert (rig.perform(), speeds) == ((ABORTED, "lamp ended, but its success is False"), [])
    assert rig.perform()[0] == SUCCEEDED
    rig.wait(lambda: speeds[-1:] == [0])
    assert set(speeds[:-1]) == {1}


def test_a_trajectory_topic_halts_where_the_joints_are(ros, tmp_path):
    step = "preset: joint_trajectory, name: arm, joints: [a], positions: [2], seconds: 99"
    rig, sent = Rig(ros, tmp_path, f"actions: {{act: {{{step}}}}}"), []
    rig.peer.create_subscription(JointTrajectory, "arm", sent.append, 10)
    joints = rig.peer.create_publisher(JointState, "joint_states", 10)
    rig.peer.create_timer(0.02, lambda: joints.publish(JointState(name=["a"], position=[0.7])))
    rig.start()
    rig.wait(lambda: sent)
    rig.handle.cancel_goal_async()
    assert rig.finish()[0] == CANCELED
    assert [list(trajectory.points[0].positions) for trajectory in sent] == [[2], [0.7]]


def test_a_trajectory_topic_never_halts_where_the_joints_were_long_ago(ros, tmp_path):
    step = "preset: joint_trajectory, name: arm, joints: [a], positions: [2], seconds: 99"
    rig, sent, state = Rig(ros, tmp_path, f"actions: {{act: {{{step}}}}}"), [], [0.1]
    rig.peer.create_subscription(JointTrajectory, "arm", sent.append, 10)
    joints = rig.peer.create_publisher(JointState, "joint_states", 10)
    rig.peer.create_timer(0.02, lambda: joints.publish(JointState(name=["a"], position=state)))
    rig.start()
    rig.wait(lambda: sent)
    state.clear()
    ros.spin_until(lambda: False, 0.8)
    rig.handle.cancel_goal_async()
    assert not ros.spin_until(rig.ending.done, 0.8)
    state.append(1.5)
    assert rig.finish()[0] == CANCELED
    assert [list(trajectory.points[0].positions) for trajectory in sent] == [[2], [1.5]]


def test_a_goal_that_is_unwanted_before_its_acceptance_is_cancelled_on_it(ros):
    node, kind = ros.add(Node("peer")), type_named(ACTIONS["own"][0], "action")
    server, client = MockServer(node, kind, "mock"), ActionClient(node, kind, "mock")
    server.verdict = None
    assert ros.spin_until(client.server_is_ready, 30)
    goal = Goal(client, kind.Goal())
    goal.cancel()
    assert (ros.spin_until(goal.is_over, 30), server.cancels) == (True, 1)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("service: s, type: absent_msgs/srv/Do", "no package 'absent_msgs'"),
        ("service: s, type: std_srvs/srv/Set", "has no srv 'Set'"),
        ("service: s, type: std_srvs/SetBool, message: {date: true}", "has no field 'date'"),
        ("service: s, type: std_srvs/SetBool, message: {data: 3}", "the type boolean"),
        ("service: s, type: std_srvs/SetBool, success: {ok: true}", "no field 'ok'"),
    ],
)
def test_a_type_or_a_field_that_does_not_fit_is_reported_at_its_line(ros, tmp_path, step, words):
    with pytest.raises(ModelError, match=f"robot.yaml:6:.*{words}"):
        Rig(ros, tmp_path, f"actions:\n  act: {{{step}}}")


def observations(rig):
    heard = []
    rig.peer.create_subscription(Observation, "observations", heard.append, 10)
    return heard


def test_a_pose_in_a_frame_that_cannot_be_resolved_is_refused(ros, tmp_path):
    (tmp_path / "problem.pddl").write_text(
        "(define (problem p) (:domain d) (:objects a b - block) (:init) (:goal (and)))"
    )
    track = "{{object: {0}, topic: {0}, type: geometry_msgs/PoseStamped}}".format
    rules = "perception: [{on: on, within: 0.02, height: 0.04}]"
    rig = Rig(
        ros, tmp_path, f"problem: problem.pddl\ntracks: [{track('a')}, {track('b')}]\n{rules}"
    )
    heard, poses = observations(rig), {"a": PoseStamped(), "b": PoseStamped()}
    poses["a"].header.frame_id, poses["b"].header.frame_id = "camera", "map"
    poses["a"].pose.position.z = 0.04
    publishers = {name: rig.peer.create_publisher(PoseStamped, name, 10) for name in poses}
    rig.peer.create_timer(0.05, lambda: [publishers[n].publish(pose) for n, pose in poses.items()])
    rig.wait(lambda: "'camera'" in rig.node.senses.feeds[0].refusal and heard)
    assert not heard[-1].facts
    poses["a"].header.frame_id = "map"
    rig.wait(lambda: sorted(heard[-1].facts) == ["(not (on b a))", "(on a b)"])


def test_a_number_and_a_grasp_come_from_joint_states(ros, tmp_path):
    rig = Rig(
        ros,
        tmp_path,
        """perception:
          - {grasp: (done here), topic: joints, joint: finger, between: [0.1, 0.7], max_age: 0.5}
          - {number: (level), topic: joints, type: sensor_msgs/JointState, field: position.0}""",
    )
    heard, joints = observations(rig), rig.peer.create_publisher(JointState, "joints", 10)
    timer = rig.peer.create_timer(
        0.05, lambda: joints.publish(JointState(name=["finger"], position=[0.4]))
    )
    rig.wait(lambda: heard and heard[-1].facts == ["(done here)", "(= (level) 0.4)"])
    timer.cancel()
    rig.wait(lambda: "(done here)" in heard[-1].unknown)


def test_a_reading_that_was_stamped_long_ago_tells_nothing(ros, tmp_path):
    rule = "{number: (level), topic: joints, type: sensor_msgs/JointState, field: position.0}"
    rig, state = Rig(ros, tmp_path, f"perception: [{rule}]"), JointState(position=[0.4])
    heard, joints = observations(rig), rig.peer.create_publisher(JointState, "joints", 10)
    rig.peer.create_timer(0.05, lambda: joints.publish(state))
    rig.wait(lambda: heard and heard[-1].facts)
    state.header.stamp.sec = 1000
    rig.wait(lambda: heard[-1].unknown == ["(level)"])


def test_detections_become_objects(ros, tmp_path):
    needs("vision_msgs")
    from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

    rig = Rig(
        ros,
        tmp_path,
        "tracks: [{detections: block, topic: seen}]\nperception: [{near: on, within: 1}]",
    )
    guess = ObjectHypothesisWithPose()
    guess.hypothesis.class_id = "Cup"
    array = Detection3DArray(
        detections=[Detection3D(id="7"), Detection3D(results=[guess]), Detection3D(id="a) (b")]
    )
    array.header.frame_id = "map"
    heard, camera = observations(rig), rig.peer.create_publisher(Detection3DArray, "seen", 10)
    rig.peer.create_timer(0.05, lambda: camera.publish(array))
    rig.wait(lambda: heard and heard[-1].facts)
    assert sorted(heard[-1].objects) == ["7 - block", "cup - block"]
    assert "(on cup 7)" in heard[-1].facts
    array.header.stamp.sec = 1000
    rig.wait(lambda: any("(on cup 7)" in observation.unknown for observation in heard))
    del array.detections[0]
    rig.wait(lambda: "7" not in rig.node.senses.tracks)


class MockPerformer:
    """Follows PlanSys2's ActionExecutorClient. With ``success`` None it never finishes."""

    def __init__(self, node, name, action="act"):
        self.kind = type_named("plansys2_msgs/ActionExecution", "msg")
        self.name, self.action, self.success = name, action, True
        self.is_committed, self.active, self.done = False, None, []
        self.hub = node.create_publisher(self.kind, "actions_hub", 100)
        node.create_subscription(self.kind, "actions_hub", self.on_message, 100)
        node.create_service(GetState, f"{name}/get_state", self.on_state)

    def on_state(self, _request, response):
        response.current_state.id = State.PRIMARY_STATE_INACTIVE + bool(self.active)
        return response

    def send(self, kind, message, **fields):
        names = {"node_id": self.name, "action": self.action, "arguments": message.arguments}
        self.hub.publish(self.kind(type=kind, **names, **fields))

    def on_message(self, message):
        is_mine, is_free = message.node_id == self.name, not (self.active or self.is_committed)
        if message.type == message.REQUEST and message.action == self.action and is_free:
            self.is_committed = True
            self.send(message.RESPONSE, message)
        elif message.type == message.CONFIRM and is_mine and self.is_committed:
            self.is_committed, self.active = False, self.success is None
            self.done.append(list(message.arguments))
            if not self.active:
                self.send(message.FINISH, message, success=self.success, status="so it went")
        elif message.type in (message.REJECT, message.CANCEL) and is_mine:
            self.is_committed = self.active = False


def test_one_plansys2_performer_gets_each_step_and_obeys_a_cancel(ros, tmp_path):
    needs("plansys2_msgs")
    rig = Rig(ros, tmp_path, "actions: {act: {performer: actions_hub}}")
    performers = [MockPerformer(rig.peer, name) for name in ("one", "other")]
    for success, status in ((True, SUCCEEDED), (False, ABORTED), (None, CANCELED)):
        for performer in performers:
            performer.success, performer.done = success, []
        rig.start()
        rig.wait(
            lambda: any(p.done for p in performers) and not any(p.is_committed for p in performers)
        )
        if success is None:
            rig.handle.cancel_goal_async()
        assert rig.finish()[0] == status
        assert sorted(p.done for p in performers) == [[], [["here"]]]
    assert not any(performer.active for performer in performers)


def test_a_response_to_the_request_of_another_node_is_left_alone(ros, tmp_path):
    needs("plansys2_msgs")
    rig = Rig(ros, tmp_path, "actions: {act: {performer: actions_hub}}")
    performer = MockPerformer(rig.peer, "one")
    rig.wait(lambda: performer.hub.get_subscription_count() == 2)
    performer.send(performer.kind.REQUEST, performer.kind(arguments=["here"]))
    rig.wait(lambda: performer.is_committed)
    assert not ros.spin_until(lambda: not performer.is_committed, 0.5)
