"""Text to a tree of words and lists. The faults found here are those that end a reading."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from lark import Lark, Token, Transformer, UnexpectedToken

from strips_planner_ros.model.errors import Diagnostic, ModelError, Position, Source

MAX_CHARACTERS = 64 << 20
MAX_NESTING = 128

_COMMENT = re.compile(r";[^\r\n]*")
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f\x7f-\x9f\ufffd]")
_READABLE_ASCII = bytes(range(32, 127)) + b"\t\n\v\f\r"
_BRACKET = re.compile(r"[()]")
# What stands inside one of the grammar's LIST_5.
LIST_BODY = r"(?:[^()]++|\(" * 4 + r"[^()]*+" + r"\))*+" * 4
WORD = r"[^\s()][^\s()?]*+"
_PART = re.compile(rf"\(\s*+([^\s()?]*+)({LIST_BODY})\)|{WORD}")
_DEEP = "(...)"


class Node:
    """A word, or a list whose first word is ``head``.

    ``body`` is the rest of a list's text, and None for a word. Most lists are read straight
    from it; ``parts`` makes a node of each item, with its position.
    """

    __slots__ = ("body", "body_offset", "children", "head", "offset")

    def __init__(
        self,
        head: str,
        offset: int,
        body: str | None = None,
        body_offset: int = 0,
        children: list[Node | Token] | None = None,
    ) -> None:
        self.head = head
        self.offset = offset
        self.body = body
        self.body_offset = body_offset
        self.children = children

    def parts(self) -> list[Node]:
        """The items after the head."""
        if self.children is None:
            return _split(self.body or "", self.body_offset)
        parts = []
        for child in self.children:
            if isinstance(child, Node):
                parts.append(child)
            else:
                parts += _split(child, child.start_pos or 0)
        return parts

    def words(self) -> list[str]:
        """The heads of ``parts``, quickly, if they are all words; else one holds a bracket."""
        return (self.body or "").replace("?", " ?").split()

    @property
    def is_empty_list(self) -> bool:
        return not self.head and not (self.body or "").strip()


def _split(run: str, offset: int) -> list[Node]:
    return [
        Node(part[0], offset + part.start())
        if part.lastindex is None
        else Node(part[1], offset + part.start(), part[2], offset + part.end(1))
        for part in _PART.finditer(run)
    ]


def _node(head: str, offset: int, children: list[Any]) -> Node:
    if not children:
        return Node(head, offset, "")
    if len(children) == 1 and isinstance(children[0], Token):
        return Node(head, offset, children[0].value, children[0].start_pos or 0)
    return Node(head, offset, _DEEP, 0, children)


class _Nodes(Transformer):  # type: ignore[type-arg]
    def file(self, children: list[Any]) -> Node:
        return _node("", 0, children)

    def form(self, children: list[Any]) -> Node:
        opening = children[0]
        return _node(opening.lstrip("(").strip(), opening.start_pos, children[1:])

    definition = section = form


class _TooDeepError(Exception):
    """Carries the offset of the bracket that passed the limit."""


class _NestingLimit:
    """Stands between lexer and parser, so that no later recursive pass can overflow."""

    always_accept: Iterable[str] = ()

    def process(self, tokens: Iterator[Token]) -> Iterator[Token]:
        depth = 0
        for token in tokens:
            if token.type == "OPEN":
                depth += 1
                if depth > MAX_NESTING:
                    raise _TooDeepError(token.start_pos)
            elif token.type == "_CLOSE" and depth:
                depth -= 1
            yield token


def _make_possessive(terminal: Any) -> None:
    """Lark cannot write ``*+``, and for ``*`` the matcher keeps a way back at every list.

    The branch that always fails makes Python before 3.11.5 undo a half-matched repetition.
    """
    terminal.pattern.value = re.sub(r"(?<!\\)\)[*+]", r"|(?!).\g<0>+", terminal.pattern.value)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    hooks: dict[str, Any] = {"postlex": _NestingLimit(), "edit_terminals": _make_possessive}
    return Lark(grammar, start="file", parser="lalr", transformer=_Nodes(), **hooks)


def _refuse(source: Source, offset: int, message: str, advice: str = "") -> NoReturn:
    raise ModelError([Diagnostic(message, Position(source, offset), advice)]) from None


def normalise(source: Source) -> tuple[Source, str]:
    """The source to quote, and its text in lower case without comments, offset for offset."""
    text = source.text
    if len(text) > MAX_CHARACTERS:
        _refuse(source, 0, f"the text is longer than the limit of {MAX_CHARACTERS >> 20} MB")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", ""))
        source = Source(source.name, text)
        text = text.replace("\u0130", "i")  # The one letter whose lower case is longer.
    if ";" in text:
        text = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    if not text.isascii() or text.encode().translate(None, _READABLE_ASCII):
        if found := _UNREADABLE.search(text):
            if found[0] in "\0\ufffd":
                _refuse(source, found.start(), "this is not UTF-8 text", "save the file as UTF-8")
            _refuse(source, found.start(), f"unexpected control character {found[0]!r}")
        text = text.replace("\x1a", " ")  # Old Windows editors end a file with it.
    return source, text.lower()


def parse(source: Source) -> tuple[Source, Node]:
    """The source that offsets refer to, and a list of all that stands in it."""
    source, text = normalise(source)
    try:
        root: Any = _parser().parse(text)
    except _TooDeepError as error:
        _refuse(source, error.args[0], f"lists are nested deeper than the limit of {MAX_NESTING}")
    except UnexpectedToken as error:
        _explain_brackets(source, text, vars(error)["token"])
    return source, root


def _explain_brackets(source: Source, text: str, token: Token) -> NoReturn:
    """Every token fits somewhere, so one that is out of place means unbalanced brackets."""
    at_end = token.type == "$END"
    offset = len(text) if at_end else token.start_pos or 0
    unclosed = []
    for bracket in _BRACKET.finditer(text, 0, offset):
        if bracket[0] == "(":
            unclosed.append(bracket.start())
        else:
            unclosed.pop()
    if token.type == "_CLOSE":
        _refuse(source, offset, "this ')' closes nothing", "remove it, or an earlier ')'")
    if at_end:
        _refuse(source, unclosed[-1], "this '(' is never closed", "add the missing ')'")
    word = "".join(token.replace("(", " ").split()[:1])[:40]
    if len(unclosed) <= (1 if token.type == "FIELDS" else 0):
        advice = "look for a ')' too many, or a missing '(', before it"
        _refuse(source, offset, f"unexpected '{word}'", advice)
    line = Position(source, offset).line
    message = f"this '(' is not closed before '{word}' on line {line}"
    _refuse(source, unclosed[-1], message, "add the missing ')'")
