import random
import re
import shutil

import pytest
from fuzzing import seeds
from node_harness import ROOT

from strips_planner_ros.model.errors import ModelError
from strips_planner_ros.robot.description import Description
from strips_planner_ros.ros.robot.node import RobotNode
from strips_planner_ros.ros.robot.planning import planner_parameters

TUTORIAL = ROOT / "docs" / "tutorial"
TEXT = f"""{(TUTORIAL / "robot.yaml").read_text()}\
    success: {{success: true, message: {{not: x}}}}
planner: {{debounce: 0.1, functional: [at], use_sim_time: false}}
tables: {{speeds: {{dock: 1}}}}
"""
NOISE = ["", "[]", "{}", "~", "-1", "1e999", ".nan", "true", "on", "'${r}'", "*a", "&a", "é", "a b"]
NOISE += ["[[1]]", "{a: b}", "!!set {}", "<<", "preset", "joint_trajectory", "performer"]


def test_a_damaged_robot_file_is_accepted_or_refused_with_a_position(ros, tmp_path):
    shutil.copy(TUTORIAL / "domain.pddl", tmp_path)
    words, accepted = list(re.finditer(r"[\w./-]+|\{[^{}]*\}|\[[^][]*\]", TEXT)), 0
    for seed in seeds(150):
        chance = random.Random(seed)
        word, other = (
            chance.choice(words),
            chance.choice([chance.choice(NOISE), chance.choice(words)[0]]),
        )
        (tmp_path / "robot.yaml").write_text(TEXT[: word.start()] + other + TEXT[word.end() :])
        try:
            robot = Description(tmp_path / "robot.yaml")
            planner_parameters(robot)
            RobotNode(robot).destroy_node()
            robot.raise_faults()
            accepted += 1
        except ModelError as error:
            assert all(diagnostic.position for diagnostic in error.diagnostics)
    assert accepted


def test_a_topic_with_two_types_is_refused_with_a_position(ros, tmp_path):
    shutil.copy(TUTORIAL / "domain.pddl", tmp_path)
    (tmp_path / "robot.yaml").write_text(TEXT.replace("topic: odom", "topic: battery"))
    robot = Description(tmp_path / "robot.yaml")
    RobotNode(robot).destroy_node()
    with pytest.raises(ModelError, match=r"robot.yaml:\d+:\d+: error: ROS refuses it"):
        robot.raise_faults()
