"""Measures a child's vocalizations, as `heedful voice`, `heedful features` and `heedful summary` do."""

import json
import os
from collections.abc import Sequence
from typing import Any, Literal

from . import _native
from .connection import connection
from .table import FilePath, Table, warn

Voice = Literal["toddler", "child", "adult"]


def voice(
    source: FilePath,
    *,
    annotations: FilePath | None = None,
    all_voices: bool = False,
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
    analysis = _analysis(
        all_voices, tier, adult_tiers, ignore_other_tiers, types, voice, threshold_dbfs, subtract_noise
    )
    table, provenance, notes = _native.voice(source, annotations, analysis, channel, frames)
    warn(*notes)
    return _table(table, provenance)


def features(
    children: FilePath | Sequence[FilePath],
    *,
    annotations: FilePath | None = None,
    all_voices: bool = False,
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
    workers: int | None = None,
    address: str | None = None,
) -> Table[dict[str, Any]]:
    """A row for each child: from a CSV file with `path` and `participant`, or from a file or folder for each.

    The options are those of `heedful features`, whose notes come as warnings. With `workers` or `address` it runs on Ray.
    """
    on_ray = workers is not None or address is not None
    analysis = _analysis(
        all_voices, tier, adult_tiers, ignore_other_tiers, types, voice, threshold_dbfs, subtract_noise
    )
    place = None if annotations is None else _paths(annotations, on_ray)[0]
    plan = _native.Plan.features(_paths(children, on_ray), place, analysis, channel, (participant_column, label_column))
    table, notes = _run_on_ray(plan, workers, address) if on_ray else _run(plan)
    warn(*notes)
    return table


def summary(
    sources: FilePath | Sequence[FilePath],
    *,
    by: Literal["hour", "recording"] = "hour",
    channel: int | None = None,
    workers: int | None = None,
    address: str | None = None,
) -> Table[dict[str, Any]]:
    """Who is heard in recordings, folders or lists of them. With `workers` or `address` it runs on Ray.

    A recording that cannot be read has one row, with only a `problem`.
    """
    if by not in ("hour", "recording"):
        raise ValueError(f'by must be "hour" or "recording", not {by!r}')
    on_ray = workers is not None or address is not None
    plan = _native.Plan.summaries(_paths(sources, on_ray), channel, by == "hour")
    table, notes = _run_on_ray(plan, workers, address) if on_ray else _run(plan)
    warn(*notes)
    return table


def _paths(given: FilePath | Sequence[FilePath], on_ray: bool) -> list[FilePath]:
    """A worker has another working folder."""
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return [os.path.abspath(path) if on_ray else path for path in paths]


def _run(plan: _native.Plan) -> tuple[Table[dict[str, Any]], list[str]]:
    text, provenance, notes = plan.run()
    return _table(text, provenance), notes


def _run_on_ray(
    plan: _native.Plan, workers: int | None, address: str | None
) -> tuple[Table[dict[str, Any]], list[str]]:
    jobs = plan.take_jobs()
    table, notes = _run(plan)
    with connection(address, workers):
        import ray

        task = ray.remote(_run_job).options(num_cpus=1)
        running = [task.remote(job, _release()) for job in jobs]
        try:
            results = [json.loads(done) for done in ray.get(running)]
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        finally:
            for unfinished in running:
                ray.cancel(unfinished)
    table.extend(dict(zip(table.columns, row, strict=True)) for done in results for row in done["rows"])
    return table, notes + [note for done in results for note in done["notes"]]


def _release() -> str:
    return f"{_native.VERSION} {_native.models()}"


def _run_job(job: str, release: str) -> str:
    if release != _release():
        raise RuntimeError("a worker has another version or model; install the same Heedful on every node")
    return _native.run_job(job)


def _analysis(
    all_voices: bool,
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
    return json.dumps({"settings": settings, "selection": selection, "all_voices": all_voices}, default=float)


def _table(text: str, provenance: str) -> Table[dict[str, Any]]:
    table = json.loads(text)
    types = dict(table["columns"])
    return Table(types, (dict(zip(types, row, strict=True)) for row in table["rows"]), provenance)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
