"""Joins a Ray cluster, or starts a Ray that stays on this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def connection(address: str | None, workers: int | None) -> Iterator[None]:
    """Keeps the Ray that this process has joined, if there is one. Any other is left at the end."""
    try:
        import ray
    except ImportError as error:
        raise ImportError("this needs Ray; install Heedful with its extra, [ray]") from error
    if ray.is_initialized() and address is None:
        yield
        return
    if address is None:
        start_local_ray(workers)
    else:
        ray.init(address=address, logging_level="warning")
    try:
        yield
    finally:
        ray.shutdown()


def start_local_ray(workers: int | None) -> None:
    """By itself Ray listens on the network, and its API server asks the clouds' metadata services where it runs, even
    with usage statistics off. It has no public switch for the second, so these patches fail if Ray changes."""
    import ray

    with (
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        ray.init(address="local", num_cpus=workers, include_dashboard=False, logging_level="warning")
