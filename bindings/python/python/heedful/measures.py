"""Measures a child's vocalizations, as `heedful voice` and `heedful features` do."""

import json
import os
from collections.abc import Sequence
from typing import Any, Literal

from . import _native
from .table import FilePath, Table, warn

Voice = Literal["toddler", "child", "adult"]


def voice(
    source: FilePath,
    *,
    annotations: FilePath | None = None,
    tier: str | None = None,
    adult_tiers: str | Sequence[str] = (),
    ignore_other_tiers: bool = False,
    types: str | Sequence[str] = (),
    voice: Voice = "toddler",
    threshold_dbfs: float | None = None,
    subtract_noise: bool = True,
    channel: int | None = None,
    frames: bool = False,
) -> Table[dict[str, Any]]:
    """A row for each vocalization in a recording, a folder or a list, or with `frames` for each 10 ms.

    What cannot be measured is None. The options are those of `heedful voice`, whose notes come as warnings.
    """
    analysis = _analysis(tier, adult_tiers, ignore_other_tiers, types, voice, threshold_dbfs, subtract_noise)
    table, provenance, notes = _native.voice(source, annotations, analysis, channel, frames)
    warn(*notes)
    return _table(table, provenance)


def features(
    children: FilePath | Sequence[FilePath],
    *,
    annotations: FilePath | None = None,
    child_only: bool = False,
    participant_column: str = "participant",
    label_column: str = "label",
    tier: str | None = None,
    adult_tiers: str | Sequence[str] = (),
    ignore_other_tiers: bool = False,
    types: str | Sequence[str] = (),
    voice: Voice = "toddler",
    threshold_dbfs: float | None = None,
    subtract_noise: bool = True,
    channel: int | None = None,
) -> Table[dict[str, Any]]:
    """A row for each child: from a CSV file with `path` and `participant`, or from a file or folder for each.

    The options are those of `heedful features`, whose notes come as warnings.
    """
    paths = [children] if isinstance(children, str | os.PathLike) else list(children)
    analysis = _analysis(tier, adult_tiers, ignore_other_tiers, types, voice, threshold_dbfs, subtract_noise)
    columns = (participant_column, label_column)
    table, provenance, notes = _native.features(paths, annotations, analysis, channel, child_only, columns)
    warn(*notes)
    return _table(table, provenance)


def _analysis(
    tier: str | None,
    adult_tiers: str | Sequence[str],
    ignore_other_tiers: bool,
    types: str | Sequence[str],
    voice: Voice,
    threshold_dbfs: float | None,
    subtract_noise: bool,
) -> str:
    selection = {
        "tier": tier,
        "adult_tiers": _listed(adult_tiers),
        "ignore_other_tiers": ignore_other_tiers,
        "types": _listed(types),
    }
    settings = {"voice": voice, "subtract_noise": subtract_noise, "threshold_dbfs": threshold_dbfs}
    return json.dumps({"settings": settings, "selection": selection}, default=float)


def _table(text: str, provenance: str) -> Table[dict[str, Any]]:
    table = json.loads(text)
    types = dict(table["columns"])
    return Table(types, (dict(zip(types, row, strict=True)) for row in table["rows"]), provenance)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
