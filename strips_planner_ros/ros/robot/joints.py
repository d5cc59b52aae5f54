"""Where a robot's joints were last heard to be, and whether that still tells where they are."""

import math
import time
from collections.abc import Iterable

#: Steady seconds after which a position is too old to start from or to halt at.
_FRESH = 0.5


class Joints:
    def __init__(self) -> None:
        self.positions: dict[str, float] = {}
        self._heard: dict[str, float] = {}

    def hear(self, names: Iterable[str], positions: Iterable[float]) -> None:
        now = time.monotonic()
        for name, position in zip(names, positions, strict=False):
            if math.isfinite(position):
                self.positions[name], self._heard[name] = position, now

    def stale(self, names: Iterable[str]) -> list[str]:
        oldest = time.monotonic() - _FRESH
        return [name for name in names if self._heard.get(name, -math.inf) < oldest]
