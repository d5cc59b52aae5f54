"""Plays a robot's perception and skills, in plain rclpy, for a planner with Shakey's domain."""

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from strips_planner_ros.action import Achieve, Perform
from strips_planner_ros.msg import Observation, Plan
from strips_planner_ros.srv import GetPlan

rclpy.init()
node = rclpy.create_node("robot")
camera = node.create_publisher(Observation, "observations", 10)
missions = ActionClient(node, Achieve, "strips_planner/achieve")
planner = node.create_client(GetPlan, "strips_planner/plan")
repaired = Future()


def wait(future):
    rclpy.spin_until_future_complete(node, future)
    return future.result()


def on_plan(plan):
    if plan.revision == 2 and not repaired.done():
        print("repaired:", *(step.arguments[0] for step in plan.steps))
        repaired.set_result(plan)


async def perform(goal):
    print("performing:", goal.request.action, *goal.request.arguments)
    if not repaired.done():  # On the way, a door ahead shuts.
        camera.publish(Observation(source="camera", facts=["(not (open door3))"]))
        await repaired
    goal.succeed()
    return Perform.Result()


latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(Plan, "strips_planner/current_plan", on_plan, latched)
skills = ActionServer(node, Perform, "perform", perform)
planner.wait_for_service()
missions.wait_for_server()

answer = Future()
while not answer.done():  # DDS may lose a request to a node that has only just appeared.
    answer = planner.call_async(GetPlan.Request(goal="(robot-in room1)"))
    rclpy.spin_until_future_complete(node, answer, timeout_sec=1.0)
print(answer.result().text)
mission = wait(missions.send_goal_async(Achieve.Goal(goal="(robot-in room1)")))
result = wait(mission.get_result_async()).result
print("achieved" if result.code == Achieve.Result.ACHIEVED else result.reason)
