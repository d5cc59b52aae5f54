"""A file of commands for PlanSys2's terminal, as the problem that it ends with."""

import re
from dataclasses import replace
from pathlib import Path

from strips_planner_ros.model.errors import Diagnostic, ModelError, Position, Source, refusal
from strips_planner_ros.model.formulas import TRUE, Assignment, Atom, Fluent, Formula
from strips_planner_ros.model.problem import Domain, Problem
from strips_planner_ros.model.substitution import leaves
from strips_planner_ros.pddl.reader import (
    parse_changes,
    parse_goal,
    parse_objects,
    parse_plan,
    read_source,
)

_LINE = re.compile(r"^[ \t]*([^\s;#][^\r\n;]*)", re.MULTILINE)
_COMMAND = re.compile(r"(set|remove)\s+(instance|predicate|function|goal)\b(.*)|(\S+)(.*)")
#: These change nothing. Nor does ``run`` here: what it would do is not imported.
_INQUIRIES = ("get", "check", "help", "?", "quit", "run")


class Importer:
    """A line that PlanSys2 would refuse is left out, with a warning."""

    def __init__(self, domain: Domain) -> None:
        self._objects, self._facts = dict(domain.constants), set[Atom]()
        self._values: dict[Fluent, float] = {}
        self._goal: Formula = TRUE
        #: What a line is read against. It shares the objects, so that no line copies them.
        self._names = Problem("imported", domain, self._objects)
        self.warnings: list[Diagnostic] = []
        self._open: list[Path] = []

    @property
    def problem(self) -> Problem:
        return replace(
            self._names, facts=frozenset(self._facts), values=self._values, goal=self._goal
        )

    def read(self, path: Path) -> None:
        if path.resolve() in self._open:
            raise refusal(f"{path} would include itself")
        source = read_source(path)
        self._open.append(path.resolve())
        for line in _LINE.finditer(source.text):
            try:
                self._obey(line[1].strip(), path.parent)
            except ModelError as error:
                first, place = error.diagnostics[0], Position(source, line.start(1), len(line[1]))
                self.warnings.append(
                    Diagnostic(f"left out: {first.message}", place, first.help, "warning")
                )
        self._open.pop()

    def _obey(self, line: str, folder: Path) -> None:
        command = _COMMAND.fullmatch(line.lower())
        assert command
        verb, noun, text, other, rest = command.groups()
        if other == "source":
            self.read(folder / line[len(other) :].strip())
        elif other == "run" and "(" in rest:
            parse_plan(Source("line", rest[rest.index("(") :]), self._names)
        elif other and other not in _INQUIRIES:
            raise refusal(f"cannot make out the command '{line}'")
        elif noun == "instance":
            (self._declare if verb == "set" else self._remove)(text.split())
        elif noun == "goal":
            self._goal = parse_goal(Source("line", text), self._names)[0] if verb == "set" else TRUE
        elif noun:
            is_bare = noun == "function" and not re.match(r"\s*\(\s*=", text)
            self._state(verb == "set", f"(= {text} 0)" if is_bare and verb == "remove" else text)

    def _declare(self, words: list[str]) -> None:
        if len(words) != 2:
            raise refusal("expected: set instance NAME TYPE")
        for name, types in parse_objects(Source("line", " - ".join(words)), self._names).items():
            if self._objects.setdefault(name, types) != types:
                raise refusal(f"'{name}' has another type already")

    def _remove(self, words: list[str]) -> None:
        gone = " ".join(words)
        if gone not in self._objects or gone in self._names.domain.constants:
            raise refusal(f"there is no instance '{gone}'")
        del self._objects[gone]
        self._facts = {fact for fact in self._facts if gone not in fact.arguments}
        self._values = {f: value for f, value in self._values.items() if gone not in f.arguments}
        if any(isinstance(p, Atom | Fluent) and gone in p[1] for p, _ in leaves(self._goal)):
            self._goal = TRUE

    def _state(self, is_set: bool, text: str) -> None:
        match parse_changes(Source("line", text), self._names):
            case [Atom() as fact]:
                (self._facts.add if is_set else self._facts.discard)(fact)
            case [Assignment(_, fluent, float(value))] if is_set:
                self._values[fluent] = value
            case [Assignment(_, fluent)]:
                self._values.pop(fluent, None)
            case _:
                raise refusal("expected one fact or value")
