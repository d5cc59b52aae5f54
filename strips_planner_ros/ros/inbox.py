"""The queue of observations, which nothing that came later may overtake.

rclpy takes one message of each topic in a round. Left to it, a goal or a step's result would be
weighed before reports that had arrived earlier, and a full queue would lose some without a word.
"""

import time
from collections import deque
from collections.abc import Callable
from typing import TypeVar

from rclpy.node import Node
from rclpy.task import Future

from strips_planner_ros.execution.views import Health, Level
from strips_planner_ros.msg import Observation
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.worker import Mailbox

T = TypeVar("T")

MOST_WAITING = 20_000
MOST_WAITING_BYTES = 32 << 20
# After so many seconds of reading, other callbacks get a turn.
_SLICE = 0.005
_WORRYING_LAG = 0.5


class Inbox:
    """``read`` gets each message still serialised, and ``on_loss`` a reason when some are lost."""

    def __init__(
        self,
        node: Node,
        mailbox: Mailbox,
        read: Callable[[bytes], None],
        on_loss: Callable[[str], None],
    ) -> None:
        self._mailbox, self._read, self._on_loss = mailbox, read, on_loss
        self._messages: deque[tuple[float, bytes]] = deque()
        #: Each call is due once so many messages have left the queue.
        self._calls: deque[tuple[int, Callable[[], object]]] = deque()
        self._received = self._bytes = self._dropped = 0
        self._longest_lag = 0.0
        self._is_busy = self._has_lost = False
        self._subscription = node.create_subscription(
            Observation, "observations", self._on_message, qos.OBSERVATIONS, raw=True
        )

    def then(self, call: Callable[[], object]) -> None:
        """Make the call when all that has arrived by now has been read: at once, as a rule."""
        self._collect()
        self._calls.append((self._received, call))
        self._start()

    async def in_turn(self, call: Callable[[], T]) -> T:
        """The call is made from the queue, as rclpy resumes waiting tasks in no fixed order."""
        outcome = Future()

        def make() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        self.then(make)
        result: T = await outcome
        return result

    def health(self) -> Health:
        """Of the time since it was last asked."""
        lag, has_lost = self._longest_lag, self._has_lost
        self._longest_lag, self._has_lost = 0.0, False
        values = (
            ("received", str(self._received)),
            ("dropped", str(self._dropped)),
            ("lag", f"{lag:.4f}"),
        )
        if has_lost:
            return Health("observations", Level.ERROR, "too many: some were lost", values)
        if lag >= _WORRYING_LAG:
            return Health("observations", Level.WARN, f"{lag:.1f} s behind", values)
        return Health("observations", Level.OK, "keeping up", values)

    def _on_message(self, message: bytes) -> None:
        self._admit(message)
        self._collect(taken=1)
        self._start()

    def _collect(self, taken: int = 0) -> None:
        """Empty the middleware's queue, as the executor does one message at a time."""
        handle = self._subscription.handle
        with handle:
            while taken < qos.OBSERVATIONS.depth:
                if (delivery := handle.take_message(Observation, True)) is None:
                    return
                self._admit(delivery[0])
                taken += 1
        self._lose(f"{taken:,} observations were waiting at once, so older ones may be lost")

    def _admit(self, message: bytes) -> None:
        self._messages.append((time.monotonic(), message))
        self._received += 1
        self._bytes += len(message)
        while len(self._messages) > MOST_WAITING or self._bytes > MOST_WAITING_BYTES:
            self._bytes -= len(self._messages.popleft()[1])
            self._dropped += 1
            self._lose(
                f"more than {MOST_WAITING:,} observations or {MOST_WAITING_BYTES >> 20} MB"
                " are waiting, so the oldest are dropped"
            )

    def _lose(self, reason: str) -> None:
        if not self._has_lost:
            self._has_lost = True
            self._on_loss(reason)

    def _start(self) -> None:
        if not self._is_busy:
            self._work()

    def _work(self) -> None:
        self._is_busy, until = True, time.monotonic() + _SLICE
        try:
            while (self._messages or self._calls) and (now := time.monotonic()) < until:
                if self._calls and self._calls[0][0] <= self._received - len(self._messages):
                    self._calls.popleft()[1]()
                else:
                    arrival, message = self._messages.popleft()
                    self._bytes -= len(message)
                    self._longest_lag = max(self._longest_lag, now - arrival)
                    self._read(message)
        finally:
            self._is_busy = bool(self._messages or self._calls)
            if self._is_busy:
                self._mailbox.post(self._work)
