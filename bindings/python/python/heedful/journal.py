"""Reads a journal."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

from . import _native
from .table import FilePath, Table

TYPES = {
    "double": {"confidence", "probability", "message_probability"},
    "int64": {"episodes", "intensity", "decision_point", "availability", "treatment", "outcome_minutes", "draw"},
    "bool": {"silent", "corrected", "unsure"},
}


@dataclass(frozen=True)
class Journal:
    """The tables of `heedful journal export`."""

    incidents: Table[dict[str, Any]]
    episodes: Table[dict[str, Any]]
    alerts: Table[dict[str, Any]]
    spans: Table[dict[str, Any]]
    day_notes: Table[dict[str, Any]]
    phases: Table[dict[str, Any]]
    decisions: Table[dict[str, Any]]
    entries: Table[dict[str, Any]]


def read_journal(path: FilePath, *, first_day: date | str | None = None, last_day: date | str | None = None) -> Journal:
    """All of a journal, or its local days from the first to the last, such as "2026-03-14"."""
    first, last = (None if day is None else str(day) for day in (first_day, last_day))
    text, columns = _native.journal(path, first, last)
    export = json.loads(text)
    return Journal(
        **{name: Table({column: _type_of(column) for column in names}, export[name]) for name, names in columns.items()}
    )


def _type_of(column: str) -> str | None:
    """None for text and for lists of tags, which pandas may hold as objects."""
    if column.endswith(("_s", "_db", "_dbfs")):
        return "double"
    return next((kind for kind, columns in TYPES.items() if column in columns), None)
