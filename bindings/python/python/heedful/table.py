"""Rows with their columns' names, and what the modules share."""

import dataclasses
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance
    from pandas import DataFrame

FilePath = str | os.PathLike[str]
Row = TypeVar("Row")
Record = TypeVar("Record", bound="DataclassInstance")


class Table(list[Row]):
    """A list of rows that knows its columns, also when it is empty."""

    def __init__(self, columns: Sequence[str], rows: Iterable[Row] = ()) -> None:
        super().__init__(rows)
        self.columns = tuple(columns)

    def to_pandas(self) -> "DataFrame":
        """The rows as a data frame. It needs pandas."""
        import pandas

        return pandas.DataFrame(list(self), columns=list(self.columns))


def records(kind: type[Record], rows: Iterable[Mapping[str, Any]]) -> Table[Record]:
    columns = [field.name for field in dataclasses.fields(kind)]
    return Table(columns, (kind(*(row[column] for column in columns)) for row in rows))


def warn(*notes: str | None) -> None:
    """Points at the line that called the package."""
    for note in filter(None, notes):
        warnings.warn(note, stacklevel=3)
