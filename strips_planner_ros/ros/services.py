"""A service whose every request gets an answer, even if that is only the reason for a failure."""

import traceback
from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from strips_planner_ros.model.budget import BudgetSpentError
from strips_planner_ros.model.errors import ModelError
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.conversions import reason_of
from strips_planner_ros.ros.worker import UnavailableError


def offer(node: Node, kind: Any, name: str, answer: Callable[[Any], Awaitable[Any]]) -> None:
    """``answer`` may await: other requests and callbacks run meanwhile."""

    async def respond(request: Any, failure: Any) -> Any:
        try:
            return await answer(request)
        except (ModelError, UnavailableError, BudgetSpentError) as error:
            reason, is_bad = reason_of(error), isinstance(error, ModelError)
        except Exception as error:
            node.get_logger().error(f"{name} failed:\n{traceback.format_exc()}")
            reason, is_bad = f"internal error: {error!r}", False
        setattr(failure, "reason" if hasattr(failure, "reason") else "message", reason)
        if hasattr(failure, "code"):
            failure.code = failure.BAD_REQUEST if is_bad else failure.UNAVAILABLE
        return failure

    node.create_service(
        kind, name, respond, qos_profile=qos.REQUESTS, callback_group=ReentrantCallbackGroup()
    )
