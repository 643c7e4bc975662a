"""Print what listening in real time costs, against a file. Linux only. Usage: live.py CORPUS"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE

import numpy as np
from clips import RATE, RUNS, SECONDS, Audio, crying_and_everyday, heedful_seconds, listen, pcm, status, write

LIVE_RATE, CHUNKS_A_SECOND = 48_000, 100
LEAD_SECONDS, LIVE_SECONDS = 2, 20


def counters(pid: int) -> Audio:
    """The CPU ms of all threads, and the wake-ups of the worker."""
    threads = list(Path(f"/proc/{pid}/task").iterdir())
    workers = [thread for thread in threads if (thread / "comm").read_text() == "heedful-worker\n"]
    nanoseconds = sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads)
    return np.array([nanoseconds / 1e6, sum(status(thread, "voluntary_ctxt_switches") for thread in workers)])


def paced(command: Sequence[str | Path], sound: bytes) -> Audio:
    """Each second's counters, for the command and for `cat`. They are fed by turns, because what a wake-up costs
    changes from one minute to the next by more than all the work."""
    size, start = 2 * LIVE_RATE // CHUNKS_A_SECOND, time.monotonic()
    with (
        subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, bufsize=0) as ours,
        subprocess.Popen(["cat"], stdin=PIPE, stdout=DEVNULL, bufsize=0) as idler,
    ):
        for index in range(len(sound) // size):
            if index == LEAD_SECONDS * CHUNKS_A_SECOND:
                before = np.array([counters(ours.pid), counters(idler.pid)])
            for child, due in [(ours, index + 0.5), (idler, index + 1)]:
                assert child.stdin
                child.stdin.write(sound[index * size : (index + 1) * size])
                time.sleep(max(0, start + due / CHUNKS_A_SECOND - time.monotonic()))
        return np.asarray(([counters(ours.pid), counters(idler.pid)] - before) / LIVE_SECONDS)


def against_file(folder: Path, audio: Audio) -> str:
    seconds, runs = LEAD_SECONDS + LIVE_SECONDS, []
    for stretch in audio[: RUNS * seconds * RATE].reshape(RUNS, -1):
        sound = np.fft.irfft(np.fft.rfft(stretch), seconds * LIVE_RATE) * LIVE_RATE / RATE
        path = write(folder / "live.wav", np.resize(sound, SECONDS * LIVE_RATE), LIVE_RATE)
        before = heedful_seconds("detect", path)
        (cost, wakeups), (idle, _) = paced(listen(folder, LIVE_RATE), pcm(sound))
        file = 1000 * (before + heedful_seconds("detect", path)) / 2 / SECONDS
        # `cat` wakes for each chunk and does nothing. The worker's own wake-ups cost as much each.
        empty = idle * (1 + wakeups / CHUNKS_A_SECOND)
        runs.append((cost - empty, empty, file, (cost - empty) / file, wakeups))
    live, empty, file, times, wakeups = np.median(runs, axis=0)
    *_, least, fewest = np.min(runs, axis=0)
    *_, greatest, most = np.max(runs, axis=0)
    return (
        f"{live:.2f} ms a second beyond {empty:.2f} for empty wake-ups, against the file's {file:.2f}: "
        f"{times:.2f} times ({least:.2f} to {greatest:.2f}); "
        f"the worker wakes {wakeups:.1f} times a second ({fewest:.1f} to {most:.1f})"
    )


if __name__ == "__main__":
    crying, everyday = crying_and_everyday(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as name:
        print("Live at 48 kHz, crying:", against_file(Path(name), crying))
        print("Live at 48 kHz, everyday sound:", against_file(Path(name), everyday))
