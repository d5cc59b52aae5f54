"""The compiled side of a grounding: built once, then focused on one state and goal at a time."""

import math

from strips_planner_ros.grounding.datalog import Datalog
from strips_planner_ros.grounding.extraction import Extraction
from strips_planner_ros.grounding.instantiation import Instantiation
from strips_planner_ros.grounding.program import Program
from strips_planner_ros.grounding.pruning import Pruning
from strips_planner_ros.kernels.library import kernel
from strips_planner_ros.kernels.meter import Meter
from strips_planner_ros.kernels.structs import Bytes, Floats, Ints, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT, Rows
from strips_planner_ros.task.literals import negative, positive
from strips_planner_ros.task.task import Task


@struct
class Tables(Struct):
    program: Program
    datalog: Datalog
    instantiation: Instantiation
    pruning: Pruning
    extraction: Extraction
    #: The state, by atom; its numbers are ``instantiation.values``.
    is_true: Bytes
    goal: Ints
    found: Ints
    operator_count: int

    @kernel
    def build(self, meter: Meter) -> None:
        self.datalog.explore(self.program, meter)
        self.instantiation.run(self.program, self.datalog, meter)
        self.pruning.index(self.instantiation.rules, len(self.instantiation.fluents), meter)
        self.is_true.fill(len(self.datalog.atoms), 0)
        self._find(self.program.facts)
        for atom in self.found:
            self.is_true[atom] = 1
        for rule, owner in enumerate(self.instantiation.rules.owners):
            self.operator_count += owner == rule

    def _find(self, atoms: Ints) -> bool:
        """List those of the atoms that the grounding has, and say whether that is all."""
        self.found.clear()
        at, has_all = 0, True
        while at < len(atoms):
            row = atoms.span(at, at + 1 + self.program.arities[atoms[at]])
            atom = self.datalog.atoms.find(row)
            if atom == ABSENT:
                has_all = False
            else:
                self.found.append(atom)
            at += len(row)
        return has_all

    @kernel
    def toggle(self, atoms: Ints) -> bool:
        """Flip these atoms, unless one of them is new to the grounding."""
        if not self._find(atoms):
            return False
        for atom in self.found:
            self.is_true[atom] ^= 1
        return True

    @kernel
    def set_values(self, fluents: Rows, values: Floats) -> bool:
        """False if that would change whether an update of an unread function is defined."""
        for index, value in enumerate(values):
            variable = self.instantiation.fluents.find(fluents[index])
            if variable != ABSENT:
                was_defined = not math.isnan(self.instantiation.values[variable])
                is_read = self.program.is_read_function[fluents[index][0]]
                if not is_read and was_defined == math.isnan(value):
                    return False
                self.instantiation.values[variable] = value
        return True

    @kernel
    def focus(
        self,
        true_goals: Ints,
        false_goals: Ints,
        is_whole: bool,
        with_gains: bool,
        task: Task,
        meter: Meter,
    ) -> bool:
        """Fill ``task``. False if even the relaxation cannot reach the goal."""
        self.goal.clear()
        if not self._find(true_goals):
            return False
        for atom in self.found:
            self.goal.append(positive(atom))
        self._find(false_goals)
        for atom in self.found:
            self.goal.append(negative(atom))
        if not self.pruning.run(self.is_true, self.goal, is_whole, with_gains, meter):
            return False
        values = self.instantiation.values
        self.extraction.run(self.pruning, self.datalog.atoms, self.is_true, values, task)
        self.extraction.add_rules(meter)
        return True
