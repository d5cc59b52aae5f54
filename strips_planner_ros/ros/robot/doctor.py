"""Compares a robot's file with the ROS graph as it is. It sends nothing."""

from collections.abc import Callable, Iterator
from typing import Any

from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from strips_planner_ros.model.errors import Diagnostic
from strips_planner_ros.robot.rules import Relation
from strips_planner_ros.robot.values import Path
from strips_planner_ros.ros.robot.node import RobotNode
from strips_planner_ros.ros.robot.senses import Feed

#: Seconds by which a stamp may differ from this machine's clock.
_MOST_LAG = 1.0


def findings(node: RobotNode, parameters: dict[str, Any]) -> Iterator[Diagnostic]:
    """Call it when the node has listened for a while."""
    for path, message, fix in (
        *_servers(node),
        *(fault for feed in node.senses.feeds for fault in _feed(node, feed)),
        *_other_sources(node),
        *_clock(node, parameters),
    ):
        yield node.robot.document.fault(path, message, fix)


Finding = tuple[Path, str, str]


def _name_of(kind: Any) -> str:
    package, folder = kind.__module__.split(".")[:2]
    return f"{package}/{folder}/{kind.__name__.partition('_')[0]}"


def _servers(node: RobotNode) -> Iterator[Finding]:
    ends: list[tuple[Path, str, Any, Callable[[], bool]]] = [
        (channel.binding.path, channel.name, channel.request, channel.is_ready)
        for channels in node.channels.values()
        for channel in channels
    ]
    ends += [
        (("manipulator",), *server)
        for server in (node.manipulator.servers() if node.manipulator else ())
    ]
    graph = dict(node.get_service_names_and_types()) | dict(node.get_topic_names_and_types())
    for path, name, kind, is_ready in ends:
        full, wanted = node.resolve_topic_name(name), _name_of(kind)
        offered = (*graph.get(full, ()), *graph.get(f"{full}/_action/send_goal", ()))
        if others := {other.removesuffix("_SendGoal") for other in offered} - {wanted}:
            yield (
                path,
                f"{full} has the type {min(others)}, not {wanted}",
                "correct the type or the name",
            )
        elif not is_ready():
            yield (
                path,
                f"nothing serves {full}",
                "start its node, or correct the name or the namespace",
            )


def _feed(node: RobotNode, feed: Feed) -> Iterator[Finding]:
    topic, wanted = node.resolve_topic_name(feed.topic), _name_of(feed.kind)
    publishers = node.get_publishers_info_by_topic(topic)
    if not publishers:
        yield feed.path, f"nothing publishes {topic}", "start its node, or correct the name"
    elif others := {publisher.topic_type for publisher in publishers} - {wanted}:
        yield feed.path, f"{topic} has the type {min(others)}, not {wanted}", "correct the type"
    elif not feed.messages:
        is_latched = publishers[0].qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        fix = (
            "publish it repeatedly: a latched message is too old"
            if is_latched
            else "check its node"
        )
        yield feed.path, f"no message came on {topic}", fix
    elif feed.refusal:
        yield (
            feed.path,
            f"{topic} is ignored: {feed.refusal}",
            "publish the transform, or set 'frame'",
        )
    elif feed.lag is not None and abs(feed.lag) > _MOST_LAG:
        fix = "synchronise the machines with chrony, and give every node the same use_sim_time"
        yield feed.path, f"the stamps on {topic} are {abs(feed.lag):.1f} s off this clock", fix


def _other_sources(node: RobotNode) -> Iterator[Finding]:
    """What no rule writes has to come from a node of the user's own."""
    robot = node.robot
    unruled = {str(name).lower() for name in robot.data.get("planner", {}).get("sensed", ())}
    unruled -= {rule.name for rule in robot.rules}
    publishers = node.get_publishers_info_by_topic(node.resolve_topic_name("observations"))
    if unruled and not publishers and not node.manipulator:
        fix = "add a perception rule, or publish on 'observations'"
        yield ("planner", "sensed"), f"nothing reports {', '.join(sorted(unruled))}", fix
    for publisher in publishers:
        if publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
            message = f"{publisher.node_name} publishes observations best effort, and goes unheard"
            yield ("planner",), message, "make its publisher reliable"
    if not robot.data.get("tracks") and any(isinstance(rule, Relation) for rule in robot.rules):
        yield ("perception",), "no topic tells where things are", "add one under 'tracks'"


def _clock(node: RobotNode, parameters: dict[str, Any]) -> Iterator[Finding]:
    is_simulated = bool(node.count_publishers(node.resolve_topic_name("/clock")))
    if is_simulated != parameters.get("use_sim_time", False):
        state = "is published" if is_simulated else "is not published"
        fix = f"set use_sim_time to {str(is_simulated).lower()} under 'planner'"
        yield ("planner", "use_sim_time"), f"/clock {state}, so the clocks disagree", fix
