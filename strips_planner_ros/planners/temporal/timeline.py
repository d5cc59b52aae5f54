"""A sequence of starts, ends and timed changes, with its schedule."""

from strips_planner_ros.kernels.bits import Bits
from strips_planner_ros.kernels.structs import Floats, Ints, Shared, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT
from strips_planner_ros.planners.temporal.durations import rounded
from strips_planner_ros.planners.temporal.network import ORIGIN, Network
from strips_planner_ros.planners.temporal.snap_table import (
    END,
    ENDING,
    EXACT,
    START,
    TIMED,
    SnapTable,
)
from strips_planner_ros.task.literals import fact_of, holds
from strips_planner_ros.task.progression import Progression


@struct
class Timeline(Struct):
    """Ends and timed changes that are still to come already constrain the schedule."""

    network: Network
    table: SnapTable
    progression: Shared[Progression]
    #: Whether each event follows the last, whatever they use.
    is_serial: bool
    #: By place in the sequence. The end of a start is the event after it.
    operators: Ints
    events: Ints
    least_durations: Floats
    #: The places of the starts whose ends are to come.
    running: Ints
    #: By operator.
    timed_events: Ints

    def start(self, progression: Progression) -> None:
        self.progression = progression
        network, task = self.network, progression.task
        network.start(self.table.key_count())
        self.timed_events.resize(task.operator_count)
        for operator in self.table.timed:
            event = self.timed_events[operator] = network.add_event()
            network.order(ORIGIN, event, task.rules.costs[operator])
            network.order(event, ORIGIN, -task.rules.costs[operator])
        network.pinned = len(network.times)

    def end_of(self, place: int) -> int:
        return self.table.ends[self.table.markers[self.operators[place]]]

    def push(self, operator: int, state: Bits, successor: Bits) -> bool:
        """False if an invariant breaks or no schedule is left. Either way ``pop`` takes it back."""
        network, kind = self.network, self.table.kinds[operator]
        network.mark()
        since, place = len(network.uses), len(self.operators)
        if kind == END:
            event = self.events[self._finish(operator)] + 1
        else:
            event = self.timed_events[operator] if kind == TIMED else network.add_event()
        self.operators.append(operator)
        self.events.append(event)
        self.least_durations.append(0.0)
        if kind == START:
            self.running.append(place)
            if not self._last(place, state):
                return False
        if self.is_serial and place > 0:
            network.order(self.events[place - 1], event, network.separation)
        return (
            self._invariants_hold(successor)
            and network.happen(event, self.table.uses[operator])
            and self._look_ahead(successor, since)
        )

    def pop(self) -> None:
        self.network.undo()
        self.events.pop()
        self.least_durations.pop()
        operator = self.operators.pop()
        if self.table.kinds[operator] == START:
            self._finish(operator)
        elif self.table.kinds[operator] == END:
            place = len(self.operators) - 1
            while self.table.markers[self.operators[place]] != self.table.markers[operator]:
                place -= 1
            self.running.append(place)

    def _finish(self, operator: int) -> int:
        """Take its action off the running ones, and return the place of its start."""
        index = 0
        while (
            self.table.markers[self.operators[self.running[index]]] != self.table.markers[operator]
        ):
            index += 1
        place = self.running[index]
        self.running[index] = self.running[len(self.running) - 1]
        self.running.pop()
        return place

    def _last(self, place: int, state: Bits) -> bool:
        """Tie a new end to its start."""
        network, start, end = self.network, self.operators[place], self.end_of(place)
        if end == ABSENT:
            return False
        least, most = self._bound(start, state), self._bound(end, state)
        is_exact = self.table.role(self.table.markers[start]) & EXACT != 0
        if not (is_exact or network.separation == 0.0):
            least, most = rounded(least, most), rounded(most, most)
        self.least_durations[place] = least
        event = network.add_event()
        return (
            least <= most
            and most >= 0.0
            and network.order(event - 1, event, least)
            and network.order(event, event - 1, -most)
        )

    def _bound(self, operator: int, state: Bits) -> float:
        rules = self.progression.task.rules
        if rules.cost_expressions[operator] == ABSENT:
            return rules.costs[operator]
        return self.progression.value(rules.cost_expressions[operator], state)

    def _invariants_hold(self, state: Bits) -> bool:
        for place in self.running:
            for literal in self.progression.task.rules.conditions[self.end_of(place)]:
                if not (holds(state, literal) or self.table.role(fact_of(literal)) & ENDING):
                    return False
        return True

    def _look_ahead(self, state: Bits, since: int) -> bool:
        network, uses = self.network, self.table.uses
        for place in self.running:
            first = 0 if place == len(self.operators) - 1 else since
            if not network.follow(self.events[place] + 1, uses[self.end_of(place)], first):
                return False
        for operator in self.table.timed:
            is_next = holds(state, self.table.phases[operator])
            if is_next and not network.follow(self.timed_events[operator], uses[operator], since):
                return False
        return True

    def could_overlap_itself(self, state: Bits) -> bool:
        """Whether a running action could start again, which no sequence here does."""
        for place in self.running:
            start, could = self.operators[place], True
            for literal in self.progression.task.rules.conditions[start]:
                could &= holds(state, literal) or fact_of(literal) == self.table.markers[start]
            if could:
                return True
        return False

    def lateness(self) -> float:
        """The sum of the times of the events."""
        total = 0.0
        for time in self.network.times:
            total += time
        return total
