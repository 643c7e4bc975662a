"""Reads a journal."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

from . import _native
from .table import FilePath, Table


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
    return Journal(**{name: Table(names, export[name]) for name, names in columns.items()})
