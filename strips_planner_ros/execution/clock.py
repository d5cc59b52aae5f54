"""ROS time made monotonic, so that a pause or a jump never looks like a time-out."""

import math
from dataclasses import dataclass

from strips_planner_ros.execution.events import Now

NEVER = math.inf
# A timer set for a deadline must find it passed, however the clocks were rounded on the way.
_SLACK = 1e-6


@dataclass(slots=True)
class Clock:
    """``elapsed`` counts the seconds for which ROS time has run forward."""

    ros: float = 0.0
    steady: float = 0.0
    elapsed: float = 0.0
    offset: float = 0.0
    is_set: bool = False

    def advance(self, now: Now, *, has_leapt: bool = False) -> bool:
        """Returns whether ROS time jumped back."""
        jumped_back = self.is_set and now.ros < self.ros
        if jumped_back or not self.is_set:
            self.offset = self.elapsed - now.ros
        elif has_leapt or self.ros == 0.0:
            # Simulated time reads zero until the first /clock message, however late that is.
            passed = max(min(now.ros, now.steady - self.steady), 0.0)
            self.offset = self.elapsed + passed - now.ros
        self.ros, self.steady, self.is_set = now.ros, now.steady, True
        self.elapsed = now.ros + self.offset
        return jumped_back

    def passed(self, elapsed: float) -> bool:
        return self.elapsed + _SLACK >= elapsed

    def passed_steady(self, steady: float) -> bool:
        return self.steady + _SLACK >= steady

    def deadline(self, elapsed: float, steady: float) -> Now:
        return Now(elapsed - self.offset, steady)
