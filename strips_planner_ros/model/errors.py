"""Faults in what a user wrote, each with the place where it stands."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Source(NamedTuple):
    """A text, and what to call it in messages."""

    name: str
    text: str


class Position(NamedTuple):
    """A span of a source. Lines and columns count from 1 and are found only when asked for."""

    source: Source
    offset: int
    length: int = 1

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        return self.offset - self.source.text.rfind("\n", 0, self.offset)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    position: Position | None = None
    help: str = ""
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        place = f"{self.position}: " if self.position else ""
        return f"{place}{self.severity}: {self.message}"


class ModelError(Exception):
    """Bad input, with every fault that was found in it."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def refusal(message: str, advice: str = "") -> ModelError:
    """One fault, which stands at no place in a text."""
    return ModelError([Diagnostic(message, help=advice)])


class UnsupportedError(Exception):
    """The chosen planner lacks a feature that the task uses."""


class PlannerError(Exception):
    """A planner node refused a request, or cannot be reached. The message says which."""
