"""Says how a result was made."""

import os
from typing import Any

from . import _native
from .detection import Detection
from .table import FilePath, Table


def methods(result: FilePath | Detection | Table[Any]) -> str:
    """A paragraph for a paper, from a result's version, model and settings, as `heedful methods` prints it."""
    if isinstance(result, str | os.PathLike):
        return _native.methods_of_file(result)
    if result.provenance is None:
        raise ValueError("this table does not say how it was made")
    return _native.methods_of_text(result.provenance)
