"""Measures a child's vocalizations, as `heedful voice` does."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from . import _native
from .table import FilePath, Table, warn


def voice(
    source: FilePath,
    *,
    annotations: FilePath | None = None,
    tier: str | None = None,
    adult_tiers: str | Sequence[str] = (),
    ignore_other_tiers: bool = False,
    types: str | Sequence[str] = (),
    voice: Literal["toddler", "child", "adult"] = "toddler",
    threshold_dbfs: float | None = None,
    subtract_noise: bool = True,
    channel: int | None = None,
    frames: bool = False,
) -> Table[dict[str, Any]]:
    """A row for each vocalization in a recording or a folder, or with `frames` for each 10 ms.

    What cannot be measured is None. The options are those of `heedful voice`, whose notes come as warnings.
    """
    selection = {
        "tier": tier,
        "adult_tiers": _listed(adult_tiers),
        "ignore_other_tiers": ignore_other_tiers,
        "types": _listed(types),
    }
    settings = {"voice": voice, "subtract_noise": subtract_noise, "threshold_dbfs": threshold_dbfs}
    analysis = json.dumps({"settings": settings, "selection": selection}, default=float)
    table, notes = _native.voice(source, annotations, analysis, channel, frames)
    warn(*notes)
    columns, *rows = json.loads(table)
    return Table(columns, (dict(zip(columns, row, strict=True)) for row in rows))


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
