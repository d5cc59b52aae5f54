"""`strips-planner run` and `doctor` as processes, against mock robots."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from node_harness import ROOT, end_process, start_python
from rclpy.action import ActionClient
from strips_planner_ros.action import Perform

from strips_planner_ros.cli.main import main
from strips_planner_ros.model.errors import PlannerError
from strips_planner_ros.robot.description import Description
from strips_planner_ros.ros.client import PlannerClient
from strips_planner_ros.ros.robot.node import RobotNode
from strips_planner_ros.ros.skill_server import SkillServer

TUTORIAL = ROOT / "docs" / "tutorial"
CLI = ("-m", "strips_planner_ros.cli")


@pytest.fixture
def start(ros, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    children = []

    def started(*arguments):
        children.append(start_python(*arguments, stdout=subprocess.PIPE, text=True))
        return children[-1]

    yield started
    for child in children:
        end_process(child)


def meanwhile(ros, function, *arguments):
    """Call it while this process's mocks go on."""
    with ThreadPoolExecutor() as pool:
        call = pool.submit(function, *arguments)
        ros.spin_until(call.done)
        return call.result()


def test_the_tutorial_waters_both_beds_and_charges_between(start):
    assert len((TUTORIAL / "robot.yaml").read_text().splitlines()) < 60
    doctor = start(*CLI, "doctor", TUTORIAL / "robot.yaml", "--json", "--wait", "0.5")
    messages = {found["message"] for found in json.load(doctor.stdout)["diagnostics"]}
    assert doctor.wait() == 1
    assert {"nothing serves /water", "nothing publishes /odom"} <= messages
    rover = start(TUTORIAL / "mock_rover.py")
    assert start(*CLI, "doctor", TUTORIAL / "robot.yaml", "--wait", "8").wait() == 0
    robot = start(*CLI, "run", TUTORIAL / "robot.yaml")
    with PlannerClient(patience=120) as client:
        result = client.achieve("(and (watered ferns) (watered roses))")
        assert (result.code, result.reason, result.replans > 0) == (0, "the goal holds", True)
        assert len(client.ask("(at rover ?place)")) == 1
        with pytest.raises(PlannerError, match="shed"):
            client.tell("(charger shed)")
    assert end_process(robot) == 0
    assert {rover.stdout.readline() for _ in "12"} == {"watering at 3, 0\n", "watering at 3, 2\n"}


@pytest.fixture
def cell(tmp_path):
    pytest.importorskip("pinocchio")
    pytest.importorskip("control_msgs")
    assert main(["template", str(tmp_path / "cell")]) == 0
    return tmp_path / "cell"


def described(ros, cell):
    from mock_controllers import MockControllers

    from strips_planner_ros.sim.arm.cell import read_cell

    text = (cell / "cell.yaml").read_text().replace("speed: 0.1", "speed: 0.6")
    for key in ("table", "area", "workspace"):
        text = text.replace(f"# {key}:", f"{key}:")
    (cell / "cell.yaml").write_text(text)
    return ros.add(MockControllers(read_cell(cell / "cell.yaml")))


def test_the_arm_does_not_start_until_its_table_is_described(start, cell):
    doctor = start(*CLI, "doctor", cell / "robot.yaml", "--json")
    assert "'table' is a required property" in doctor.stdout.read()
    assert start(*CLI, "run", cell / "robot.yaml").wait() == 2


def test_the_arm_starts_paused_stacks_three_blocks_and_recovers_from_a_grasp_of_air(
    ros, start, cell
):
    mock, states = described(ros, cell), []
    start(*CLI, "run", cell / "robot.yaml")
    with PlannerClient(patience=120) as client, ThreadPoolExecutor() as pool:
        mission = pool.submit(
            client.achieve, "(and (on a b) (on b c))", lambda f: states.append(f.state)
        )
        ros.spin_until(lambda: "paused" in states, 120)
        ros.spin_until(lambda: False, 1)
        assert ("paused" in states, mock.trajectories) == (True, 0)
        meanwhile(ros, client.resume)
        ros.spin_until(mission.done)
    assert (mission.result().reason, mock.grasps) == ("the goal holds", 3)
    assert [round(mock.physics.poses[name].z, 2) for name in "abc"] == [0.1, 0.06, 0.02]


def test_a_dry_run_prints_and_sends_nothing(ros, start, cell):
    mock = described(ros, cell)
    robot = start(*CLI, "run", cell / "robot.yaml", "--dry-run")
    with PlannerClient(patience=120) as client:
        meanwhile(ros, client.resume)
        assert meanwhile(ros, client.achieve, "(holding a)").code == 0
    end_process(robot)
    assert "would send to scaled_joint_trajectory_controller" in robot.stdout.read()
    assert (mock.trajectories, mock.grasps) == (0, 0)


@pytest.mark.parametrize("route", ["go=base", "rover=base"])
def test_a_dry_run_reaches_no_real_skill_server(ros, start, tmp_path, route):
    moves = []
    for namespace in ("/", "/base"):
        server = ros.add(SkillServer("real", namespace=namespace))
        server.skill("go")(lambda *step: moves.append(step))
    domain = "(define (domain d) (:types robot) (:predicates (gone ?r - robot))"
    domain += " (:action go :parameters (?r - robot) :effect (gone ?r)))"
    (tmp_path / "domain.pddl").write_text(domain)
    binding = "actions: {go: {service: go, type: std_srvs/Trigger}}" * (route != "go=base")
    (tmp_path / "robot.yaml").write_text(
        "version: 1\ndomain: domain.pddl\nobjects: {rover: robot}\n"
        f"planner: {{skill_namespaces: [{route}]}}\n{binding}"
    )
    robot = start(*CLI, "run", tmp_path / "robot.yaml", "--dry-run")
    with PlannerClient(patience=120) as client:
        assert meanwhile(ros, client.achieve, "(gone rover)").code == 0
    end_process(robot)
    assert (moves, robot.stdout.read().count("would ")) == ([], 1)


def test_the_arm_stays_still_while_it_sees_a_block_that_it_does_not_know(ros, cell):
    pytest.importorskip("vision_msgs")
    from vision_msgs.msg import Detection3D, Detection3DArray

    mock, path = described(ros, cell), cell / "robot.yaml"
    path.write_text(path.read_text() + "  - {detections: block, topic: seen}\n")
    array = Detection3DArray(detections=[Detection3D(id="d")])
    array.header.frame_id, array.detections[0].bbox.center.position.x = "base_link", 0.5
    camera = mock.create_publisher(Detection3DArray, "seen", 10)
    mock.create_timer(0.1, lambda: camera.publish(array))
    node = ros.add(RobotNode(Description(path)))
    node.start()
    client = ActionClient(mock, Perform, "perform")
    assert ros.spin_until(lambda: len(node.senses.tracks) == 4 and client.server_is_ready(), 30)
    sent = client.send_goal_async(Perform.Goal(execution_id="1", action="pick-up", arguments=["a"]))
    assert ros.spin_until(sent.done, 30)
    assert ros.spin_until((ended := sent.result().get_result_async()).done, 30)
    assert (ended.result().result.message[:21], mock.trajectories) == ("d is in the workspace", 0)


def test_a_fleet_finishes_though_skills_fail_and_a_robot_drops_out(start):
    demo = start(*CLI, "demo", "fleet", "--faults", "--seed", "1", "--json")
    report = json.load(demo.stdout)
    assert report["success"]
    assert any(line["text"].endswith("is out") for line in report["story"])
