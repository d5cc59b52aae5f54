"""Semi-naive evaluation: every atom, and every rule instance, that the relaxation can reach."""

from strips_planner_ros.grounding.program import EQUALITY, Program
from strips_planner_ros.kernels.meter import Meter
from strips_planner_ros.kernels.queues import Heap
from strips_planner_ros.kernels.structs import Bytes, Ints, Longs, Shared, Span, Struct, struct
from strips_planner_ros.kernels.tables import ABSENT, Interner, Rows
from strips_planner_ros.task.literals import fact_of, is_negative

_UNBOUND = -1
_FAILED, _COMPLETE = -1, -2
#: In ``first_lists``, a relation that rules read and that has no atom yet.
_EMPTY = -2


def substitute(pattern: Span[int], binding: Span[int], row: Ints) -> Span[int]:
    row.resize(len(pattern))
    for position, term in enumerate(pattern):
        row[position] = term if term >= 0 else binding[~term]
    return row.whole()


@struct
class Datalog(Struct):
    """Atoms are numbered as they are found, which is also the order in which they trigger rules.

    A join picks its next atom afresh for each partial binding: the one with the fewest matches.
    So it needs no plan, and follows the data where selectivity varies.
    """

    program: Shared[Program]
    meter: Shared[Meter]
    atoms: Interner
    #: Each is a binding; ``instance_rules`` says of which rule.
    instances: Rows
    instance_rules: Ints
    is_member: Bytes

    #: Linked lists of atoms: one for each relation, and one for each of its positions and objects.
    first_lists: Longs
    list_heads: Ints
    list_sizes: Ints
    links: Ints
    #: By relation, the entries of rule bodies that a new atom may match.
    triggers: Rows
    entry_rules: Ints

    # The join in progress. The first ``pending[depth]`` of ``entries`` are still to be matched.
    trigger_entry: int
    trigger_atom: int
    binding: Ints
    bound_at: Ints
    entries: Ints
    pending: Ints
    candidates: Ints
    positions: Ints
    row: Ints
    order: Heap

    def explore(self, program: Program, meter: Meter) -> None:
        self.program, self.meter = program, meter
        self._prepare()
        first_fluent = self._add_facts()
        for atom in range(first_fluent):
            self._index(atom)
        self.trigger_atom, self.trigger_entry = first_fluent, len(program.bodies.items)
        for rule in range(len(program.kinds)):
            self._begin(rule)
            self._join(rule, len(self.entries))
        atom = first_fluent
        while atom < len(self.atoms):
            self._index(atom)
            self.trigger_atom = atom
            for entry in self.triggers[self.atoms[atom][0]]:
                self._trigger(entry)
            atom += 1

    def _pattern(self, entry: int) -> Span[int]:
        return self.program.patterns[fact_of(self.program.bodies.items[entry])]

    def _prepare(self) -> None:
        program = self.program
        self.atoms.clear()
        self.first_lists.fill(len(program.arities), ABSENT)
        for rule in range(len(program.kinds)):
            for entry in range(program.bodies.starts[rule], program.bodies.starts[rule + 1]):
                self.entry_rules.append(rule)
                relation = self._pattern(entry)[0]
                if not program.is_static[relation]:
                    self.row.append(relation)
                    self.entries.append(entry)
                self.first_lists[relation] = _EMPTY
        self.triggers.group(self.row, self.entries, len(program.arities))

    def _add_lists(self, relation: int) -> None:
        arity, first = self.program.arities[relation], len(self.list_heads)
        count = 1 + (arity * self.program.object_count if arity > 1 else 0)
        self.first_lists[relation] = first
        self.list_heads.pad(first + count, ABSENT)
        self.list_sizes.pad(first + count, 0)
        self.meter.spend(count)

    def _add_facts(self) -> int:
        """Static atoms first, each kind sorted, as the order of a Python set varies by run."""
        program = self.program
        for kind, relation in enumerate(program.type_relations):
            self.is_member.pad((kind + 1) * program.object_count, 0)
            self.meter.spend(program.object_count + 20 * len(program.members[kind]))
            for member in program.members[kind]:
                self.is_member[kind * program.object_count + member] = 1
                self.row.fill(2, relation)
                self.row[1] = member
                self.atoms.intern(self.row.whole())
        first_fluent = 0
        for is_static in range(1, -1, -1):
            first_fluent = len(self.atoms)
            at = 0
            while at < len(program.facts):
                fact = program.facts.span(at, at + 1 + program.arities[program.facts[at]])
                if program.is_static[fact[0]] == is_static:
                    key = 0
                    for position in range(1, len(fact)):
                        key = key * (program.object_count | 1) + fact[position]
                    self.order.push(key * (len(program.arities) | 1) + fact[0], at)
                at += len(fact)
            while len(self.order) > 0:
                at = self.order.pop()
                self.atoms.intern(
                    program.facts.span(at, at + 1 + program.arities[program.facts[at]])
                )
                self.meter.spend(50)
        return first_fluent

    def _list(self, relation: int, position: int, member: int) -> int:
        offset = 1 + (position - 1) * self.program.object_count + member if position else 0
        return self.first_lists[relation] + offset

    def _index(self, atom: int) -> None:
        row, start = self.atoms[atom], self.atoms.rows.starts[atom]
        self.links.resize(start + len(row))
        if self.first_lists[row[0]] == _EMPTY:
            self._add_lists(row[0])
        if self.first_lists[row[0]] != ABSENT:
            for position in range(len(row) if len(row) > 2 else 1):
                chain = self._list(row[0], position, row[position])
                self.links[start + position] = self.list_heads[chain]
                self.list_heads[chain] = atom
                self.list_sizes[chain] += 1

    def _begin(self, rule: int) -> None:
        bodies = self.program.bodies
        self.binding.fill(len(self.program.variable_types[rule]), _UNBOUND)
        self.bound_at.fill(len(self.binding), -1)
        self.entries.clear()
        for entry in range(bodies.starts[rule], bodies.starts[rule + 1]):
            self.entries.append(entry)
        self.pending.resize(len(self.entries) + 1)
        self.candidates.resize(len(self.entries) + 1)
        self.positions.resize(len(self.entries) + 1)

    def _trigger(self, entry: int) -> None:
        rule = self.entry_rules[entry]
        self.trigger_entry = entry
        self._begin(rule)
        self.meter.spend(20)
        if self._unify(rule, entry, self.trigger_atom, -1):
            count = len(self.entries) - 1
            self._swap(entry - self.program.bodies.starts[rule], count)
            self._join(rule, count)

    def _swap(self, one: int, other: int) -> None:
        self.entries[one], self.entries[other] = self.entries[other], self.entries[one]

    def _is_visible(self, entry: int, atom: int) -> bool:
        """An instance is made once: by its newest atom, at the first entry which that matches."""
        return atom < self.trigger_atom or (
            atom == self.trigger_atom and entry > self.trigger_entry
        )

    def _unify(self, rule: int, entry: int, atom: int, depth: int) -> bool:
        pattern, row = self._pattern(entry), self.atoms[atom]
        for position in range(1, len(pattern)):
            term, member = pattern[position], row[position]
            if term < 0 and self.binding[~term] == _UNBOUND:
                kind = self.program.variable_types[rule][~term]
                if not self.is_member[kind * self.program.object_count + member]:
                    return False
                self.binding[~term], self.bound_at[~term] = member, depth
            elif member != (term if term >= 0 else self.binding[~term]):
                return False
        return True

    def _join(self, rule: int, count: int) -> None:
        depth = -1
        while True:
            chosen = self._choose(count, depth + 1)
            if chosen == _COMPLETE:
                self._emit(rule)
            elif chosen != _FAILED:
                depth += 1
            while depth >= 0 and not self._advance(rule, depth):
                depth -= 1
            if depth < 0:
                return
            count = self.pending[depth]

    def _choose(self, count: int, depth: int) -> int:
        """Test the entries that are fully bound, and set ``depth`` up to scan the best other."""
        self.meter.spend(10 * count + 10)
        best, best_size, best_list = ABSENT, 1 << 62, 0
        index = 0
        while index < count:
            entry = self.entries[index]
            pattern = self._pattern(entry)
            row = substitute(pattern, self.binding.whole(), self.row)
            is_bound = True
            for member in row:
                is_bound &= member != _UNBOUND
            is_absence = is_negative(self.program.bodies.items[entry])
            if is_bound:
                if self._is_present(entry, row) == is_absence:
                    return _FAILED
                count -= 1
                self._swap(index, count)
                continue
            if not is_absence and row[0] != EQUALITY:
                if self.first_lists[row[0]] == _EMPTY:
                    return _FAILED
                for position, member in enumerate(row):
                    if member != _UNBOUND:
                        chain = self._list(row[0], position, member)
                        if self.list_sizes[chain] < best_size:
                            best, best_size, best_list = index, self.list_sizes[chain], chain
                            self.positions[depth] = position
                if best_size == 0:
                    return _FAILED
            index += 1
        if count == 0:
            return _COMPLETE
        self._swap(best, count - 1)
        self.pending[depth] = count - 1
        self.candidates[depth] = self.list_heads[best_list]
        return best

    def _is_present(self, entry: int, row: Span[int]) -> bool:
        if row[0] == EQUALITY:
            return row[1] == row[2]
        atom = self.atoms.find(row)
        return atom != ABSENT and self._is_visible(entry, atom)

    def _advance(self, rule: int, depth: int) -> bool:
        """Bind the entry of this depth to its next match."""
        entry = self.entries[self.pending[depth]]
        while self.candidates[depth] != ABSENT:
            atom = self.candidates[depth]
            self.candidates[depth] = self.links[
                self.atoms.rows.starts[atom] + self.positions[depth]
            ]
            for variable in range(len(self.binding)):
                if self.bound_at[variable] >= depth:
                    self.binding[variable], self.bound_at[variable] = _UNBOUND, -1
            if self._is_visible(entry, atom) and self._unify(rule, entry, atom, depth):
                return True
            self.meter.work += 5
        return False

    def _emit(self, rule: int) -> None:
        self.instances.append(self.binding.whole())
        self.instance_rules.append(rule)
        for head in self.program.heads[rule]:
            self.atoms.intern(
                substitute(self.program.patterns[head], self.binding.whole(), self.row)
            )
