"""A simple temporal network over a sequence of events, ordered only where they interact."""

from strips_planner_ros.kernels.structs import Floats, Ints, Span, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT
from strips_planner_ros.planners.temporal.snap_table import HOLD, READ, SET, WAYS

ORIGIN = 0
_TOLERANCE = 1e-10


@struct
class Network(Struct):
    """Keeps each event's earliest time. All that follows a ``mark`` can be taken back.

    The uses of a key fall into runs that commute, and each run follows the one before it.
    """

    separation: float
    #: So many first events have given times, and need no separation from each other.
    pinned: int
    times: Floats
    #: By event, its newest edge. An edge says that its target is at least its length later.
    first_edges: Ints
    next_edges: Ints
    sources: Ints
    targets: Ints
    lengths: Floats
    #: By key, its newest use. A use knows the one before it, and the last of the run before.
    last_uses: Ints
    uses: Ints
    users: Ints
    previous: Ints
    previous_runs: Ints
    moved: Ints
    former_times: Floats
    marks: Ints
    pending: Ints
    work: int

    def start(self, key_count: int) -> None:
        self.last_uses.fill(key_count, ABSENT)
        self.add_event()

    def add_event(self) -> int:
        self.times.append(0.0)
        self.first_edges.append(ABSENT)
        return len(self.times) - 1

    def mark(self) -> None:
        self.marks.append(len(self.times))
        self.marks.append(len(self.targets))
        self.marks.append(len(self.uses))
        self.marks.append(len(self.moved))

    def undo(self) -> None:
        moves, uses, edges = self.marks.pop(), self.marks.pop(), self.marks.pop()
        while len(self.moved) > moves:
            self.times[self.moved.pop()] = self.former_times.pop()
        while len(self.uses) > uses:
            self.last_uses[self.uses.pop() // WAYS] = self.previous.pop()
        while len(self.sources) > edges:
            self.first_edges[self.sources.pop()] = self.next_edges.pop()
        self.users.resize(uses)
        self.previous_runs.resize(uses)
        self.targets.resize(edges)
        self.lengths.resize(edges)
        self.times.resize(self.marks.pop())
        self.first_edges.resize(len(self.times))

    def order(self, earlier: int, later: int, gap: float) -> bool:
        """False if no schedule is left. Then the change has to be undone."""
        self.next_edges.append(self.first_edges[earlier])
        self.first_edges[earlier] = len(self.targets)
        self.sources.append(earlier)
        self.targets.append(later)
        self.lengths.append(gap)
        self.pending.fill(1, self.first_edges[earlier])
        for edge in self.pending:
            self.work += 10
            event, time = self.targets[edge], self.times[self.sources[edge]] + self.lengths[edge]
            if time > self.times[event] + _TOLERANCE * max(time, 1.0) ** 0.5:
                if event == earlier or event == ORIGIN:
                    return False
                self.moved.append(event)
                self.former_times.append(self.times[event])
                self.times[event] = time
                onward = self.first_edges[event]
                while onward != ABSENT:
                    self.pending.append(onward)
                    onward = self.next_edges[onward]
        return True

    def follow(self, event: int, uses: Span[int], since: int) -> bool:
        """Order an event that is yet to come after the conflicting uses from ``since`` on."""
        for use in uses:
            if self.last_uses[use // WAYS] >= since and not self._follow(event, use, since):
                return False
        return True

    def happen(self, event: int, uses: Span[int]) -> bool:
        for use in uses:
            if not self._follow(event, use, 0):
                return False
            self.previous_runs.append(self._rival(use))
            self.previous.append(self.last_uses[use // WAYS])
            self.last_uses[use // WAYS] = len(self.uses)
            self.uses.append(use)
            self.users.append(event)
        return True

    def earliest(self, uses: Span[int]) -> float:
        """No new event with these uses can happen sooner."""
        time = 0.0
        for use in uses:
            rival = self._rival(use)
            if rival != ABSENT:
                time = max(time, self.times[self.users[rival]])
        return time

    def _rival(self, use: int) -> int:
        """The last use of the run that this one has to follow."""
        last = self.last_uses[use // WAYS]
        if last == ABSENT or use % WAYS == SET:
            return last
        is_alike = max(use % WAYS, READ) == max(self.uses[last] % WAYS, READ)
        return self.previous_runs[last] if is_alike else last

    def _follow(self, event: int, use: int, since: int) -> bool:
        rival = self._rival(use)
        stop = self.previous_runs[rival] if rival != ABSENT else ABSENT
        while rival != stop and rival >= since:
            is_hold = use % WAYS == HOLD or self.uses[rival] % WAYS == HOLD
            are_pinned = max(event, self.users[rival]) < self.pinned
            gap = 0.0 if is_hold or are_pinned else self.separation
            if self.users[rival] != event and not self.order(self.users[rival], event, gap):
                return False
            rival = self.previous[rival]
        return True
