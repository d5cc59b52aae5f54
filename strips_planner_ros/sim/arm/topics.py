"""What the arm reports and is told, the same in both simulators. It needs no Pinocchio."""

from strips_planner_ros.sim.scene import Kind, Topic

SENSED = ("on", "on-table", "clear", "holding", "hand-empty")
PERIOD = 0.1
# Of a recording, in frames for each simulated second.
FRAME_RATE = 5.0

TRAJECTORY = Topic("joint_trajectory", Kind.TRAJECTORY, ("/model/robot/joint_trajectory",))
# Where the gripper's joint is to go. It stalls on whatever is in the way.
GRIPPER = Topic("gripper", Kind.NUMBER, ("/model/robot/gripper",))
JOINT_STATES = Topic("joint_states", Kind.JOINTS, ("/model/robot/joint_states",))
