"""Rows with their columns' names, and what the modules share."""

import dataclasses
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, get_args

if TYPE_CHECKING:
    from _typeshed import DataclassInstance
    from pandas import DataFrame

FilePath = str | os.PathLike[str]
Row = TypeVar("Row")
Record = TypeVar("Record", bound="DataclassInstance")
#: pandas's type for each of Arrow's. Each can hold a missing value.
PANDAS_TYPES = {"double": "float64", "int64": "Int64", "bool": "boolean", "string": "string"}
FIELD_TYPES: dict[object, str] = {float: "double", int: "int64", bool: "bool"}


class Table(list[Row]):
    """A list of rows that knows its columns and their types, also when it is empty."""

    def __init__(
        self, types: Mapping[str, str | None], rows: Iterable[Row] = (), provenance: str | None = None
    ) -> None:
        super().__init__(rows)
        self.columns = tuple(types)
        #: Heedful's version, the model and the settings that made it.
        self.provenance = provenance
        self._types = {name: PANDAS_TYPES[kind] for name, kind in types.items() if kind}

    def to_pandas(self) -> "DataFrame":
        """The rows as a data frame, with their provenance in its last column. It needs pandas."""
        import pandas

        frame = pandas.DataFrame(list(self), columns=list(self.columns)).astype(self._types)
        if self.provenance and "provenance" not in frame:
            frame["provenance"] = pandas.Series(self.provenance, frame.index, "string")
        return frame


def records(kind: type[Record], rows: Iterable[Mapping[str, Any]], provenance: str) -> Table[Record]:
    types = {field.name: _type_of(field.type) for field in dataclasses.fields(kind)}
    return Table(types, (kind(*(row[column] for column in types)) for row in rows), provenance)


def _type_of(annotation: object) -> str:
    """Of a field such as `float` or `float | None`."""
    return FIELD_TYPES.get(next(iter(get_args(annotation)), annotation), "string")


def warn(*notes: str | None) -> None:
    """Points at the line that called the package."""
    for note in filter(None, notes):
        warnings.warn(note, stacklevel=3)
