"""What tells the executive of the world, and asks what it believes."""

from collections.abc import Callable
from contextlib import suppress

from rclpy.node import Node
from rclpy.serialization import deserialize_message

from strips_planner_ros.execution.commands import Refused
from strips_planner_ros.model.errors import ModelError
from strips_planner_ros.msg import Observation
from strips_planner_ros.ros.conversions import observed_from, reason_of, updated_from
from strips_planner_ros.ros.driver import Driver
from strips_planner_ros.ros.inbox import Inbox
from strips_planner_ros.ros.limits import check_size
from strips_planner_ros.ros.services import offer
from strips_planner_ros.ros.worker import Mailbox, UnavailableError
from strips_planner_ros.srv import Query, UpdateWorld


class WorldServices:
    """``observations``, ``~/update_world`` and ``~/query``."""

    def __init__(self, node: Node, mailbox: Mailbox, driver: Callable[[], Driver]) -> None:
        self._driver = driver
        self.inbox = Inbox(node, mailbox, self._observe, self._refuse)
        offer(node, UpdateWorld, "~/update_world", self._update)
        offer(node, Query, "~/query", self._query)

    def _observe(self, data: bytes) -> None:
        with suppress(UnavailableError):
            try:
                self._driver().tell(observed_from(deserialize_message(data, Observation)))
            except (ModelError, UnicodeDecodeError) as error:
                self._refuse(reason_of(error))

    def _refuse(self, reason: str) -> None:
        with suppress(UnavailableError):
            self._driver().announce([Refused(reason)])

    async def _update(self, request: UpdateWorld.Request) -> UpdateWorld.Response:
        event = updated_from(request)
        written = await self.inbox.in_turn(lambda: self._driver().commit(event))
        commands = await written
        refusals = [command.reason for command in commands if isinstance(command, Refused)]
        return UpdateWorld.Response(success=not refusals, reason="\n".join(refusals))

    async def _query(self, request: Query.Request) -> Query.Response:
        check_size([request.formula])
        answer = await self.inbox.in_turn(
            lambda: self._driver().executive.query(request.formula, request.limit)
        )
        bindings = answer.bindings if answer.variables else ()
        return Query.Response(
            success=True,
            holds=answer.truth is True,
            unknown=answer.truth is None,
            variables=answer.variables,
            answers=[" ".join(binding) for binding in bindings[: request.limit]],
            truncated=len(bindings) > request.limit,
        )
