"""Wakes the executive when either of its two clocks reaches a deadline."""

import math
import time
from collections.abc import Callable
from functools import partial

from rclpy.node import Node

from strips_planner_ros.execution.events import Now
from strips_planner_ros.ros.process import STEADY_CLOCK

_SHORTEST_SLEEP = 0.001
_LONGEST_SLEEP = 60.0
_LEAST_LEAP = 0.5


class Alarm:
    """It may ring early, so ``on_ring`` looks at the time itself, and sets the alarm again."""

    def __init__(self, node: Node, on_ring: Callable[[], None]) -> None:
        self._node = node
        self._clock = node.get_clock()
        self._on_ring = on_ring
        self._set_for = [math.inf, math.inf]
        self._timers = [
            node.create_timer(_LONGEST_SLEEP, partial(self._ring, hand), clock=clock)
            for hand, clock in enumerate((self._clock, STEADY_CLOCK))
        ]

    def now(self) -> Now:
        return Now(self._clock.now().nanoseconds / 1e9, time.monotonic())

    def has_leapt(self, then: Now, now: Now) -> bool:
        """As when a robot without a hardware clock learns the time. Simulated time may race."""
        lead = (now.ros - then.ros) - (now.steady - then.steady)
        return lead > _LEAST_LEAP and not self._clock.ros_time_is_active

    def set(self, deadline: Now, now: Now) -> None:
        """Most observations put a deadline off. That is found out on ringing, and costs nothing."""
        for hand, timer in enumerate(self._timers):
            if deadline[hand] < self._set_for[hand]:
                self._set_for[hand] = deadline[hand]
                sleep = min(max(deadline[hand] - now[hand], _SHORTEST_SLEEP), _LONGEST_SLEEP)
                timer.timer_period_ns = math.ceil(sleep * 1e9)
                timer.reset()

    def clear(self) -> None:
        self._set_for = [math.inf, math.inf]

    def close(self) -> None:
        for timer in self._timers:
            self._node.destroy_timer(timer)

    def _ring(self, hand: int) -> None:
        self._timers[hand].cancel()
        self._set_for[hand] = math.inf
        self._on_ring()
