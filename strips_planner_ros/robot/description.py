"""Reads a robot's YAML file, and finds every mistake that needs no ROS to find."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from strips_planner_ros.model.errors import Diagnostic, ModelError, Source
from strips_planner_ros.model.formulas import Change
from strips_planner_ros.model.problem import Problem, changed
from strips_planner_ros.pddl.documents import load_document
from strips_planner_ros.pddl.reader import (
    parse_changes,
    parse_domain,
    parse_objects,
    parse_problem,
    read_source,
)
from strips_planner_ros.robot import values
from strips_planner_ros.robot.bindings import Binding, binding_of, template_mistakes
from strips_planner_ros.robot.rules import Gauge, Relation, rule_of
from strips_planner_ros.robot.values import MistakeError, NamedPose, choices, construct

_SCHEMA = yaml.safe_load(files(__package__).joinpath("schema.yaml").read_bytes())


class Description:
    """Mistakes gather in ``faults``, so that ``raise_faults`` can report them all at once."""

    def __init__(self, path: Path) -> None:
        self.document = load_document(read_source(path), _SCHEMA, construct)
        self.data: dict[str, Any] = self.document.data
        self.folder, self.faults = path.parent, list[Diagnostic]()
        self.frame = str(self.data.get("frame", "map"))
        self.domain_file = self.file(("domain",), self.data["domain"])
        self.problem = self._problem()
        self.regions, self.tables = self._regions(), self._tables()
        self.bindings: dict[str, list[Binding]] = {}
        for name, steps in self.data.get("actions", {}).items():
            with self.checking():
                self._bind(name, steps)
        self.rules: list[Gauge | Relation] = []
        for index, settings in enumerate(self.data.get("perception", ())):
            with self.checking():
                self.rules.append(rule_of(("perception", index), settings, self.problem))
        self._check_names()

    def file(self, path: values.Path, name: str) -> Path:
        if not (file := self.folder / name).is_file():
            raise ModelError([self.document.fault(path, f"there is no file {file}")])
        return file.resolve()

    @contextmanager
    def checking(self, *path: object) -> Iterator[None]:
        """A mistake inside is noted, at its own place under ``path``."""
        try:
            yield
        except MistakeError as mistake:
            self.note((*path, *mistake.path), str(mistake), mistake.hint)
        except ModelError as error:
            self.faults += (self.document.fault(path, d.message, d.help) for d in error.diagnostics)

    def note(self, path: values.Path, message: str, hint: str = "") -> None:
        self.faults.append(self.document.fault(path, message, hint))

    def raise_faults(self) -> None:
        if self.faults:
            faults = dict.fromkeys(self.faults)
            raise ModelError(sorted(faults, key=lambda f: f.position.offset if f.position else 0))

    def _problem(self) -> Problem:
        domain = parse_domain(read_source(self.domain_file))
        problem = Problem("world", domain, domain.constants)
        if "problem" in self.data:
            problem = parse_problem(
                read_source(self.file(("problem",), self.data["problem"])), domain
            )
        objects, changes = dict(problem.objects), list[Change]()
        self._folded(("objects",), given := self.data.get("objects", {}))
        for name, kind in given.items():
            with self.checking("objects", name):
                objects |= parse_objects(Source("objects", f"{name} - {kind}"), problem)
        problem = replace(problem, objects=objects)
        for index, text in enumerate(self.data.get("facts", ())):
            with self.checking("facts", index):
                changes += parse_changes(Source("facts", text), problem)
        return changed(problem, changes)

    def _folded(self, path: values.Path, table: dict[str, Any]) -> dict[str, Any]:
        """PDDL names ignore case."""
        folded = {}
        for name, value in table.items():
            if name.lower() in folded:
                self.note((*path, name), f"'{name}' is given twice")
            folded[name.lower()] = value
        return folded

    def _regions(self) -> dict[str, Any]:
        regions = self.data.get("regions", {})
        for name, region in regions.items():
            for axis, (low, high) in region.items():
                if low >= high:
                    self.note(("regions", name, axis), "a span must run from low to high")
        return self._folded(("regions",), regions)

    def _tables(self) -> dict[str, dict[str, Any]]:
        given = self.data.get("tables", {})
        tables = self._folded(
            ("tables",), {name: self._folded(("tables", name), t) for name, t in given.items()}
        )
        if "poses" in tables:
            self.note(("tables", "poses"), "the name 'poses' is taken", "move it out of 'tables'")
        tables["poses"] = {
            name: NamedPose(**pose | {"frame": str(pose.get("frame", self.frame))})
            for name, pose in self._folded(("poses",), self.data.get("poses", {})).items()
        }
        return tables

    def _bind(self, name: str, steps: Any) -> None:
        actions, path = self.problem.domain.actions, ("actions", name)
        if name.lower() not in actions:
            raise MistakeError(path, f"the domain has no action '{name}'", choices(actions))
        if name.lower() in self.bindings:
            raise MistakeError(path, f"'{name}' is given twice")
        self.bindings[name.lower()] = []
        listed = (
            [((*path, n), s) for n, s in enumerate(steps)]
            if isinstance(steps, list)
            else [(path, steps)]
        )
        for place, step in listed:
            mistakes = list(
                template_mistakes(place, step, actions[name.lower()], self.problem, self.tables)
            )
            self.faults += (self.document.fault(m.path, str(m), m.hint) for m in mistakes)
            with self.checking():
                binding = binding_of(place, step)
                self.bindings[name.lower()] += [] if mistakes else [binding]

    def _check_names(self) -> None:
        objects, types = self.problem.objects, self.problem.domain.supertypes
        named: list[tuple[values.Path, object, Any]] = [
            (("regions", name), name, objects) for name in self.data.get("regions", ())
        ]
        for index, track in enumerate(self.data.get("tracks", ())):
            key, known = ("object", objects) if "object" in track else ("detections", types)
            named.append((("tracks", index, key), track[key], known))
        for path, name, known in named:
            if str(name).lower() not in known:
                kind = "object" if known is objects else "type"
                self.note(path, f"unknown {kind} '{name}'", choices(known))
