"""Write a journal as one HTML page: a timeline, each plan, and the believed world at any moment."""

import argparse
from pathlib import Path

from strips_planner_ros.analysis.report import report
from strips_planner_ros.cli.console import Exit
from strips_planner_ros.execution.journal_format import JournalError, read_journal
from strips_planner_ros.model.errors import refusal

EXAMPLE = "strips-planner report journal.sqlite3 -o report.html"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("journal", metavar="JOURNAL", type=Path, help="the journal file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")


def run(arguments: argparse.Namespace) -> Exit:
    if arguments.output.resolve() == arguments.journal.resolve():
        raise refusal("the page would overwrite the journal")
    try:
        with read_journal(arguments.journal) as journal:
            page = report(journal)
    except JournalError as error:
        raise refusal(str(error)) from error
    arguments.output.touch(0o600)  # It shows all that the journal does, which is private.
    arguments.output.write_text(page, encoding="utf-8")
    return Exit.SUCCESS
