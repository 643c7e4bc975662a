"""Searches an archive of recordings on Ray, into Parquet."""

import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from . import _native
from .connection import connection
from .detection import Sensitivity
from .table import FilePath, Table, warn

#: How often a recording is given to another worker, after the one that had it was lost.
RETRIES = 3
#: The most recordings that wait in Ray's queue, and that one row group of Parquet holds.
BATCH = 1000
STAMP = {"clock_time": "string", "provenance": "string"}
EPISODES = {
    "file": "string",
    "start": "double",
    "end": "double",
    "announced": "double",
    "confidence": "double",
    "peak_level_dbfs": "double",
    "kind": "string",
} | STAMP
FILES = {
    "file": "string",
    "duration_s": "double",
    "heard_s": "double",
    "episodes": "int64",
    "incidents": "int64",
    "protest_s": "double",
    "model_hash": "string",
    "problem": "string",
} | STAMP

Settings = tuple[str, str | None, str | None, int | None]


def scan(
    sources: FilePath | Sequence[FilePath],
    output: FilePath,
    *,
    workers: int | None = None,
    address: str | None = None,
    sensitivity: Sensitivity = "medium",
    model: FilePath | None = None,
    profile: FilePath | None = None,
    channel: int | None = None,
) -> Table[dict[str, Any]]:
    """Searches files, folders or CSV manifests, and writes episodes.parquet and files.parquet into `output`.

    It uses the Ray that this process has joined, or the cluster at `address`, or starts one with so many `workers`.
    Call it again to resume. It gives a row for each recording; one that could not be searched has only a `problem`.
    """
    try:
        import pyarrow  # noqa: F401
        import ray  # noqa: F401
    except ImportError as error:
        raise ImportError(f"scan needs {error.name}; install Heedful with its extra, [ray]") from error
    if workers is not None and (workers < 1 or address):
        raise ValueError("workers must be at least 1, and is only for a Ray that scan starts itself")

    # A worker has another working folder.
    paths = [os.path.abspath(path) for path in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    model, profile = (None if path is None else os.path.abspath(path) for path in (model, profile))
    settings = (sensitivity, model, profile, channel)
    search = _native.Search(*settings)
    with closing(_native.Archive(output, paths, search)) as archive:
        warn(search.note(), archive.note)
        if archive.pending():
            with connection(address, workers):
                _run(archive, search, settings)
        files = Table(FILES, json.loads(archive.write_tables()), search.provenance())
        episodes = (json.loads(archive.episodes(start, BATCH)) for start in range(0, len(files), BATCH))
        _write_parquet(Path(output, "episodes.parquet"), EPISODES, episodes)
        _write_parquet(Path(output, "files.parquet"), FILES, [files])
    return files


def _run(archive: _native.Archive, search: _native.Search, settings: Settings) -> None:
    import ray

    task = ray.remote(_scan_one).options(num_cpus=1, max_retries=RETRIES)
    waiting, provenance = iter(archive.pending()), search.provenance()
    running: dict[Any, Path] = {}
    try:
        while True:
            running |= {task.remote(path, settings, provenance): path for path in islice(waiting, BATCH - len(running))}
            if not running:
                return
            (done,), _ = ray.wait(list(running))
            path = running.pop(done)
            try:
                archive.add(ray.get(done))
            except ray.exceptions.RayTaskError as error:
                # A bad recording raises nothing, so the worker is set up wrongly, and every task would fail.
                raise RuntimeError(f"a worker cannot run Heedful: {error.cause}") from error
            except ray.exceptions.RayError as error:
                archive.add(search.lost(path, f"its worker was lost each time ({type(error).__name__})"))
    finally:
        for unfinished in running:
            ray.cancel(unfinished)


@lru_cache(maxsize=1)
def _search(settings: Settings, provenance: str) -> _native.Search:
    search = _native.Search(*settings)
    if search.provenance() != provenance:
        raise RuntimeError("it has another version, model or profile; install the same Heedful on every node")
    return search


def _scan_one(path: Path, settings: Settings, provenance: str) -> str:
    return _search(settings, provenance).scan(path)


def _write_parquet(path: Path, types: dict[str, str], batches: Iterable[list[dict[str, Any]]]) -> None:
    """Whole or not at all, and for its owner alone."""
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema(types.items())
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".heedful-") as folder:
        partial = Path(folder, path.name)
        with pyarrow.parquet.ParquetWriter(partial, schema) as writer:
            for rows in batches:
                writer.write_table(pyarrow.Table.from_pylist(rows, schema))
        partial.chmod(0o600)
        partial.replace(path)
