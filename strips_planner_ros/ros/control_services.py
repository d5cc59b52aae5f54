"""What holds the robot back, and lets it go on."""

from collections.abc import Awaitable, Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from strips_planner_ros.execution.events import Event, GoalCancelled, Paused, Resumed, Stopped
from strips_planner_ros.ros.driver import Driver
from strips_planner_ros.ros.inbox import Inbox
from strips_planner_ros.ros.services import offer
from strips_planner_ros.ros.worker import Mailbox, UnavailableError


class ControlServices:
    """``stop``, ``~/pause``, ``~/resume`` and ``~/cancel``."""

    def __init__(
        self, node: Node, mailbox: Mailbox, inbox: Inbox, driver: Callable[[], Driver]
    ) -> None:
        self._driver, self._mailbox, self._inbox = driver, mailbox, inbox
        self._stop_unheard = False
        self._restraints = self._bars = 0
        # A reliable subscriber hears no best-effort publisher, and a best-effort one may miss one.
        for reliability in (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT):
            profile = QoSProfile(depth=1, reliability=reliability)
            node.create_subscription(Empty, "stop", lambda _: self._stop(), profile)
        offer(node, Trigger, "~/pause", self._pause)
        offer(node, Trigger, "~/resume", self._resume)
        offer(node, Trigger, "~/cancel", self._cancel)

    def repeat_unheard_stop(self) -> None:
        """A stop that came before the node was configured still counts."""
        if self._stop_unheard:
            self._stop()

    def _bar_resuming(self) -> None:
        """rclpy runs what arrived together in an order of its own, so a request to resume may be
        older than this stop or pause. None is believed until the executor has been round twice.
        """
        self._restraints += 1
        self._bars += 1
        self._mailbox.post(self._mailbox.post, self._lift_bar)

    def _lift_bar(self) -> None:
        self._bars -= 1

    async def _resume(self, _request: Trigger.Request) -> Trigger.Response:
        restraints = self._restraints
        if self._bars:
            self._bar_resuming()  # More may be queued behind this one.

        def resume() -> Awaitable[object]:
            if self._restraints != restraints:
                raise UnavailableError("a stop or a pause came at the same moment: ask again")
            return self._driver().commit(Resumed())

        return await self._answer(await self._inbox.in_turn(resume))

    def _stop(self) -> None:
        self._bar_resuming()
        try:
            self._driver().tell(Stopped())
            self._stop_unheard = False
        except UnavailableError:
            self._stop_unheard = True

    async def _pause(self, _request: Trigger.Request) -> Trigger.Response:
        self._bar_resuming()
        return await self._hold_back(Paused())

    async def _cancel(self, _request: Trigger.Request) -> Trigger.Response:
        if not (goal_id := self._driver().executive.goal_id):
            return Trigger.Response(success=False, message="there is no goal")
        return await self._hold_back(GoalCancelled(goal_id))

    async def _hold_back(self, event: Event) -> Trigger.Response:
        """What restrains the robot takes effect even when the journal cannot be written."""
        driver = self._driver()
        if driver.journal_fault:
            driver.tell(event)
            return Trigger.Response(success=True, message=driver.journal_fault)
        return await self._answer(driver.commit(event))

    async def _answer(self, written: Awaitable[object]) -> Trigger.Response:
        executive = self._driver().executive
        await written
        return Trigger.Response(success=True, message=executive.phase.value)
