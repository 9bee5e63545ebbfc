"""Reads tables out of the pages, so that a long list of fields is checked where it stands and not as a copy."""

import re
from pathlib import Path

from checker.golden.document import MismatchError


def table(page: Path, *columns: str) -> list[list[str]]:
    """The rows of the table whose heading starts with these columns."""
    for block in re.findall(r"(?:^\|.*\n)+", page.read_text(encoding="utf-8"), re.MULTILINE):
        heading, _rule, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines())
        if tuple(heading[: len(columns)]) == columns:
            return rows
    raise MismatchError(f"{page.name} has no table of {', '.join(columns)}")


def code_spans(cell: str) -> list[str]:
    return re.findall("`([^`]*)`", cell)
