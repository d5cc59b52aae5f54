"""From reports to beliefs: stamps, debouncing, snapshots, expiry and silent sources."""

import heapq
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from strips_planner_ros.execution.clock import NEVER, Clock
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.execution.world import LONG_AGO, Belief, Cover, Key, Value, World
from strips_planner_ros.model.formulas import Atom, Fluent

# A source is taken for a stream once so many messages, over so many seconds, had no news.
_REPEATS_OF_A_STREAM = 5
_SECONDS_OF_A_STREAM = 1.0
_PERIODS_OF_SILENCE = 4.0
_SHORTEST_PERIOD = 1e-6
# While ROS time stands still, a held report is believed after this many debounce times.
_STEADY_PATIENCE = 5.0
# A fast stream may lose messages, so a change that it has not repeated waits this much longer.
_EXTENSIONS = 3
MOST_SOURCES = 1000
UNOBSERVED = "an effect that no source reported"


class Report(NamedTuple):
    """One observation, read and checked. A value of None withdraws what was known."""

    source: str
    stamp: float
    confidence: float
    lifetime: float
    values: Mapping[Key, Value | None]
    covers: tuple[Atom, ...]


class Held(NamedTuple):
    """A report that has yet to stand for the debounce time, and ``extensions`` more of them."""

    value: Value
    due: float
    steady_due: float
    extensions: int


class Doubt(NamedTuple):
    """A fact that an unfinished step may have changed: reports before ``stamp`` do not tell."""

    stamp: float
    due: float


@dataclass(slots=True)
class Sensor:
    first_heard: float
    heard: float
    period: float = 0.0
    messages: int = 0
    repeats: int = 0
    is_stream: bool = False
    is_silent: bool = False
    stale: int = 0
    unsure: int = 0


@dataclass(slots=True)
class Hearsay:
    """What is remembered of reports, beside the beliefs that they led to."""

    sensors: dict[str, Sensor] = field(default_factory=dict)
    held: dict[Key, Held] = field(default_factory=dict)
    doubted: dict[Key, Doubt] = field(default_factory=dict)
    rivals: dict[Atom, Atom] = field(default_factory=dict)
    contested: float = LONG_AGO


class Sensing:
    """A report is believed at once, unless it contradicts one that is only moments old."""

    def __init__(
        self, world: World, clock: Clock, settings: Settings, hearsay: Hearsay | None = None
    ) -> None:
        self._world, self._clock, self._settings = world, clock, settings
        self.hearsay = hearsay or Hearsay()
        self.lifetimes: dict[str, float] = {}
        self.unsensed: frozenset[str] = frozenset()
        # One entry for each key, however often it is refreshed, so that memory stays flat.
        self._queued = {k: b.expires for k, b in world.beliefs.items() if b.expires < NEVER}
        self._expiries = sorted((due, key) for key, due in self._queued.items())
        self._cover_expiry = self._silence = LONG_AGO

    def observe(
        self, report: Report, urgent: Container[Key], promised: Mapping[Key, Value]
    ) -> None:
        """``urgent`` keys are never debounced. Nor are ``promised`` values, outside a stream."""
        world, now = self._world, self._clock.elapsed
        sensor = self._hear(report.source)
        values = report.values
        if report.covers:
            unlisted = (key for pattern in report.covers for key in world.matching(pattern))
            values = {**dict.fromkeys(unlisted, False), **values}
        for name in dict.fromkeys(key[0] for key in (*report.covers, *report.values)):
            if name not in world.sensed and name not in self.unsensed:
                world.sense(name)
        stamp = report.stamp or self._clock.ros
        seen = now - max(self._clock.ros - stamp, 0.0)
        beliefs, held, doubted = world.beliefs, self.hearsay.held, self.hearsay.doubted
        mortal = bool(report.lifetime or self.lifetimes)
        is_fast = sensor.is_stream and sensor.period < 2 * self._settings.debounce
        extensions = _EXTENSIONS if is_fast else 0
        patience = self._settings.debounce * (1 + extensions)
        news = False
        for key, value in values.items():
            belief = beliefs.get(key)
            if belief is None:
                if value is None and world.get(key) is None:
                    continue
                belief = world.record(key)
            rival = self._rival(key) if value is True and key[0] in world.functional else None
            if report.stamp and stamp < max(belief.stamp, rival.stamp if rival else LONG_AGO):
                sensor.stale += 1
                continue
            same, former_stamp = belief.value == value, belief.stamp
            if belief.source != report.source:
                belief.source, belief.repeated = report.source, False
            elif (same or type(key) is Fluent) and stamp > belief.stamp:
                belief.repeated = True
            heard = max(belief.heard, rival.heard) if rival else belief.heard
            belief.heard, belief.confidence = now, report.confidence
            if stamp > belief.stamp:
                belief.stamp = stamp
            if mortal:
                self._expire_at(key, belief, seen + self._lifetime(key[0], report))
            else:
                belief.expires = NEVER
            if same and belief.known:
                if held:
                    held.pop(key, None)
                continue
            news = news or type(key) is Atom
            if value is None:
                self.withdraw(key)
            elif key in doubted and report.stamp and stamp < doubted[key].stamp:
                world.believe(key, value, known=False)
            elif (
                same
                or type(key) is Fluent
                or not (belief.known or key in doubted or rival)
                or key in urgent
                or (rival and world.holder(key) in urgent)
                or (promised.get(key) == value and not sensor.is_stream)
                or (key not in held and now - heard >= patience)
            ):
                self._accept(key, value)
            elif key not in held:
                self._hold(key, value, extensions)
            elif stamp > former_stamp or not report.stamp:
                held[key] = held[key]._replace(extensions=0)
        for pattern in report.covers:
            self._cover(pattern, report, stamp, seen)
        self._note_rhythm(sensor, news)

    def ignore(self, source: str) -> None:
        """A source that is unsure of all that it sees is as good as silent."""
        (self.hearsay.sensors.get(source) or self._hear(source)).unsure += 1

    def _hear(self, source: str) -> Sensor:
        sensors, now = self.hearsay.sensors, self._clock.elapsed
        sensor = sensors.pop(source, None) or Sensor(now, now)
        sensors[source] = sensor
        if len(sensors) > MOST_SOURCES:
            self._silence_source(longest_unheard := next(iter(sensors)))
            del sensors[longest_unheard]
        if not sensor.is_silent:
            sensor.period += (now - sensor.heard - sensor.period) / max(min(sensor.messages, 8), 1)
        sensor.heard, sensor.is_silent = now, False
        sensor.messages += 1
        self._silence = min(self._silence, self._silent_at(sensor))
        return sensor

    def _note_rhythm(self, sensor: Sensor, news: bool) -> None:
        sensor.repeats += not news
        if sensor.repeats >= _REPEATS_OF_A_STREAM:
            sensor.is_stream |= sensor.heard - sensor.first_heard >= _SECONDS_OF_A_STREAM
        self._silence = min(self._silence, self._silent_at(sensor))

    def _rival(self, key: Key) -> Belief | None:
        """The newest belief in another value of a functional predicate, now outvoted."""
        holder = self._world.holder(key)
        if holder is None:
            return None
        claimant = self.hearsay.rivals.get(holder)
        if claimant is not None and claimant != key:
            self.hearsay.held.pop(claimant, None)
            del self.hearsay.rivals[holder]
        return None if holder == key else self._world.beliefs[holder]

    def _hold(self, key: Key, value: Value, extensions: int) -> None:
        clock, debounce = self._clock, self._settings.debounce
        steady_due = clock.steady + debounce * _STEADY_PATIENCE
        self.hearsay.held[key] = Held(value, clock.elapsed + debounce, steady_due, extensions)
        self.hearsay.contested = clock.elapsed
        if value and (holder := self._world.holder(key)):
            self.hearsay.rivals[holder] = Atom(*key)

    def _accept(self, key: Key, value: Value) -> None:
        self.hearsay.held.pop(key, None)
        self.hearsay.doubted.pop(key, None)
        if value is True and (holder := self._world.holder(key)):
            self.hearsay.rivals.pop(holder, None)
            self.hearsay.doubted.pop(holder, None)
        self._world.believe(key, value)

    def _cover(self, pattern: Atom, report: Report, stamp: float, seen: float) -> None:
        world = self._world
        covers = world.covers.setdefault(pattern.predicate, {})
        old = covers.get(pattern)
        if old and report.stamp and stamp < old.belief.stamp:
            return
        expires = seen + self._lifetime(pattern.predicate, report)
        repeated = old is not None and old.belief.source == report.source
        belief = Belief(False, True, report.source, stamp, self._clock.elapsed, expires, repeated)
        covers[pattern] = Cover(belief, world.born)
        if not (old and old.belief.known and old.objects == world.born):
            world.cover_changed(pattern.predicate)
        self._cover_expiry = min(self._cover_expiry, expires)

    def _lifetime(self, name: str, report: Report) -> float:
        return report.lifetime or self.lifetimes.get(name, NEVER)

    def _expire_at(self, key: Key, belief: Belief, due: float) -> None:
        belief.expires = due
        if due < self._queued.get(key, NEVER):
            self._queued[key] = due
            heapq.heappush(self._expiries, (due, key))

    def state(self, key: Key, value: Value | None, source: str) -> None:
        """Believe what a person or a step's effect says, over any report from before now."""
        if value is None and self._world.get(key) is None:
            return
        belief = self._world.record(key)
        belief.source, belief.stamp = source, max(belief.stamp, self._clock.ros)
        belief.heard, belief.expires, belief.repeated = LONG_AGO, NEVER, False
        if value is None:
            self.withdraw(key)
        else:
            self._accept(key, value)

    def presume(self, key: Key, value: Value) -> None:
        """A step has worked, but this one of its effects was not observed."""
        if (held := self.hearsay.held.get(key)) and held.value == value:
            self._accept(key, value)
        elif self._world.get(key) != value:
            self.discard([key])
            self._world.record(key).source = UNOBSERVED
            self._world.believe(key, value, known=False)

    def withdraw(self, key: Key) -> None:
        self.discard([key])
        self._world.forget(key)

    def discard(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self.hearsay.held.pop(key, None)
            self.hearsay.doubted.pop(key, None)
            self.hearsay.rivals.pop(Atom(*key), None)

    def doubt(self, key: Key) -> None:
        """Unknown until it is sensed again, or until a source of changes has reported none."""
        if self._world.get(key) is not None:
            self._world.forget(key)
            due = self._clock.elapsed + self._settings.effect_timeout
            self.hearsay.doubted.pop(key, None)
            self.hearsay.doubted[key] = Doubt(self._clock.ros, due)

    def period_of(self, key: Key) -> float:
        """The seconds between reports of it, or zero if it is reported only when it changes."""
        belief = self._world.beliefs.get(key) or self._world.denial(key)
        sensor = self.hearsay.sensors.get(belief.source) if belief and belief.repeated else None
        return max(sensor.period, _SHORTEST_PERIOD) if sensor and sensor.is_stream else 0.0

    def is_contested(self, key: Key) -> bool:
        return key in self.hearsay.held or key in self.hearsay.rivals

    def is_unsettled(self) -> bool:
        recently = self.hearsay.contested + 2 * self._settings.debounce
        return bool(self.hearsay.held) or not self._clock.passed(recently)

    def tick(self) -> list[str]:
        """Do what is due. Returns the sources that have just fallen silent."""
        clock, world = self._clock, self._world
        held, doubted = self.hearsay.held, self.hearsay.doubted
        while held:
            key, report = next(iter(held.items()))
            if not (clock.passed(report.due) or clock.passed_steady(report.steady_due)):
                break
            if report.extensions:
                del held[key]
                self._hold(key, report.value, report.extensions - 1)
            else:
                self._accept(key, report.value)
        while doubted and clock.passed(next(iter(doubted.values())).due):
            del doubted[key := next(iter(doubted))]
            if not self.period_of(key):
                world.believe(key, world.beliefs[key].value)
        while self._expiries and clock.passed(self._expiries[0][0]):
            self._expire(*heapq.heappop(self._expiries))
        if clock.passed(self._cover_expiry):
            self._expire_covers()
        return self._find_silent() if clock.passed(self._silence) else []

    def _expire(self, due: float, key: Key) -> None:
        if self._queued.get(key) != due:
            return
        del self._queued[key]
        if belief := self._world.beliefs.get(key):
            if self._clock.passed(belief.expires):
                belief.expires = NEVER
                self.withdraw(key)
            else:
                self._expire_at(key, belief, belief.expires)

    def _cover_beliefs(self) -> list[tuple[str, Belief]]:
        covers = self._world.covers
        return [(name, cover.belief) for name in covers for cover in covers[name].values()]

    def _expire_covers(self) -> None:
        self._cover_expiry = NEVER
        for name, belief in self._cover_beliefs():
            if belief.known and self._clock.passed(belief.expires):
                belief.known = False
                self._world.cover_changed(name)
            elif belief.known:
                self._cover_expiry = min(self._cover_expiry, belief.expires)

    def _silent_at(self, sensor: Sensor) -> float:
        timeout = self._settings.source_timeout
        if not (timeout and sensor.is_stream) or sensor.is_silent:
            return NEVER
        return sensor.heard + max(timeout, _PERIODS_OF_SILENCE * sensor.period)

    def _find_silent(self) -> list[str]:
        sensors = self.hearsay.sensors
        silent = [name for name in sensors if self._clock.passed(self._silent_at(sensors[name]))]
        for source in silent:
            self._silence_source(source)
        self._silence = min(map(self._silent_at, sensors.values()), default=NEVER)
        return silent

    def _silence_source(self, source: str) -> None:
        sensor = self.hearsay.sensors[source]
        if not sensor.is_stream:
            return
        sensor.is_silent = True
        for key, belief in self._world.beliefs.items():
            if belief.repeated and belief.source == source:
                self.withdraw(key)
        for name, belief in self._cover_beliefs():
            if belief.source == source:
                belief.known = False
                self._world.cover_changed(name)

    def forget_stamps(self) -> None:
        """After ROS time has jumped back, old stamps would outrank every new report."""
        for _, belief in (*self._world.beliefs.items(), *self._cover_beliefs()):
            belief.stamp = LONG_AGO
        doubted = self.hearsay.doubted
        for key, doubt in doubted.items():
            doubted[key] = doubt._replace(stamp=LONG_AGO)

    def restart(self) -> None:
        """Nobody watched while the node was down: whatever can be sensed again must be."""
        for key, report in tuple(self.hearsay.held.items()):
            self._accept(key, report.value)
        for source in self.hearsay.sensors:
            self._silence_source(source)
        for key, belief in self._world.beliefs.items():
            if belief.expires < NEVER:
                self.withdraw(key)
        self.forget_stamps()

    def next_deadline(self) -> tuple[float, float]:
        """As an elapsed time and a steady one."""
        due, steady_due = min(self._cover_expiry, self._silence), NEVER
        if self._expiries:
            due = min(due, self._expiries[0][0])
        for report in self.hearsay.held.values():
            due, steady_due = min(due, report.due), report.steady_due
            break
        for doubt in self.hearsay.doubted.values():
            return min(due, doubt.due), steady_due
        return due, steady_due
