"""Print what Python and Ray add to the command's cost. Usage: archive.py CORPUS"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import heedful
from clips import HEEDFUL, RATE, RUNS, SECONDS, crying_and_everyday, write
from heedful.connection import connection

HOURS = 60


def python_against_command(hour: Path) -> None:
    runs = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run([HEEDFUL, "detect", hour], capture_output=True, check=True)
        between = time.perf_counter()
        heedful.detect(hour)
        runs.append((between - start, time.perf_counter() - between))
    command, python = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"An hour: {python:.3f} s in Python, against the command's {command:.3f}: {python / command:.2f} times")


def on_ray(recordings: Path, output: Path, workers: int) -> float:
    """The seconds of a scan on a Ray that is running."""
    start = time.perf_counter()
    with connection(None, workers):
        started = time.perf_counter()
        heedful.scan(recordings, output)
        seconds = time.perf_counter() - started
    print(f"{HOURS} hours on {workers} of Ray's workers: {seconds:.1f} s, after {started - start:.1f} s to start Ray")
    return seconds


if __name__ == "__main__":
    crying, home = crying_and_everyday(Path(sys.argv[1]).resolve())
    home[: 30 * RATE] = crying[: 30 * RATE]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        hour = write(folder / "hour.wav", home.reshape(1, -1).repeat(3600 // SECONDS, axis=0).ravel())
        python_against_command(hour)
        (folder / "in").mkdir()
        for number in range(HOURS):
            os.link(hour, folder / f"in/{number}.wav")
        one, two = (on_ray(folder / "in", folder / f"out{workers}", workers) for workers in (1, 2))
        print(f"Two workers are {one / two:.2f} times as fast as one")
