"""What all pictures share: colours, safe labels, and the file at the end."""

import html
from collections.abc import Iterable
from pathlib import Path

import graphviz

from strips_planner_ros.model.errors import refusal
from strips_planner_ros.pddl.report import harmless

START, GOAL, PLAN, THREAT, FAINT = "#dbeafe", "#d1fae5", "#c2410c", "#7c3aed", "#9ca3af"
_FONT = {"fontname": "Helvetica", "fontsize": "11"}


def text(lines: Iterable[object]) -> str:
    """For a label in Graphviz's HTML, where it stays text whatever it holds."""
    escaped = (html.escape(harmless(str(line))).replace("\\", "&#92;") for line in lines)
    return "<br/>".join(escaped) or " "


def label(*lines: object) -> str:
    return f"<{text(lines)}>"


def few(items: list[str], most: int) -> list[str]:
    return (
        items if len(items) <= most else [*items[: most - 1], f"and {len(items) - most + 1} more"]
    )


def new_graph(title: str, cut: str = "", **attributes: str) -> graphviz.Digraph:
    """``cut`` says what has been left out, if anything has."""
    heading = label(title, f"Cut to fit: {cut}") if cut else label(title)
    return graphviz.Digraph(
        graph_attr={**_FONT, "label": heading, "labelloc": "t", "fontsize": "14", "pad": "0.2"}
        | attributes,
        node_attr={**_FONT, "shape": "box", "style": "rounded,filled", "fillcolor": "white"},
        edge_attr={**_FONT, "fontsize": "10", "arrowsize": "0.7"},
    )


def save(graph: graphviz.Digraph, path: Path) -> None:
    kind = path.suffix.lower()
    try:
        path.write_bytes(graph.source.encode() if kind == ".dot" else graph.pipe(format=kind[1:]))
    except graphviz.ExecutableNotFound:
        hint = "run `sudo apt install graphviz`, or write a .dot file"
        raise refusal("drawing needs Graphviz's program 'dot'", hint) from None
    except graphviz.CalledProcessError as error:
        complaint = error.stderr.decode(errors="replace").strip()
        raise refusal(f"Graphviz failed: {complaint}", "write a .dot file") from None
