"""Print what listening in real time costs, against a file and YAMNet. Linux only. Usage: live.py CORPUS"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from subprocess import DEVNULL, PIPE

import numpy as np
from clips import (
    HEEDFUL,
    RATE,
    RUNS,
    SECONDS,
    Audio,
    at_rate,
    crying_and_everyday,
    heedful_seconds,
    listen,
    pcm,
    status,
    write,
    yamnet_milliseconds,
)

LIVE_RATE, CHUNKS_A_SECOND = 48_000, 100
LEAD_SECONDS, LIVE_SECONDS = 2, 20
CRIES = 16


def bare(rate: int) -> list[str | Path]:
    """A listener that, like `detect`, has no journal and no profile."""
    return [HEEDFUL, "listen", "--stdin", "--rate", str(rate), "--format", "jsonl", "--no-journal", "--no-profile"]


def counters(pid: int) -> Audio:
    """The CPU ms of all threads, and the wake-ups of the worker."""
    threads = list(Path(f"/proc/{pid}/task").iterdir())
    workers = [thread for thread in threads if (thread / "comm").read_text() == "heedful-worker\n"]
    nanoseconds = sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads)
    return np.array([nanoseconds / 1e6, sum(status(thread, "voluntary_ctxt_switches") for thread in workers)])


def paced(commands: Sequence[Sequence[str | Path]], sound: bytes) -> Audio:
    """Each command's counters for a second. They are fed by turns, because what a wake-up costs changes from one
    minute to the next by more than all the work."""
    size, start = 2 * LIVE_RATE // CHUNKS_A_SECOND, time.monotonic()
    with ExitStack() as stack:
        children = [
            stack.enter_context(subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, bufsize=0))
            for command in commands
        ]
        for index in range(len(sound) // size):
            if index == LEAD_SECONDS * CHUNKS_A_SECOND:
                before = np.array([counters(child.pid) for child in children])
            for turn, child in enumerate(children, 1):
                assert child.stdin
                child.stdin.write(sound[index * size : (index + 1) * size])
                time.sleep(max(0, start + (index + turn / len(children)) / CHUNKS_A_SECOND - time.monotonic()))
        return np.asarray(([counters(child.pid) for child in children] - before) / LIVE_SECONDS)


def spread(values: Audio) -> str:
    return f"{np.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def live_cost(name: str, corpus: Path, folder: Path, audio: Audio) -> None:
    seconds, files, yamnet, runs = LEAD_SECONDS + LIVE_SECONDS, [], [], []
    for stretch in audio[: RUNS * seconds * RATE].reshape(RUNS, -1):
        sound = at_rate(stretch, LIVE_RATE)
        path = write(folder / "live.wav", np.resize(sound, SECONDS * LIVE_RATE), LIVE_RATE)
        before = heedful_seconds("detect", path)
        runs.append(paced([["cat"], bare(LIVE_RATE), listen(folder, LIVE_RATE)], pcm(sound)))
        files.append(1000 * (before + heedful_seconds("detect", path)) / 2 / SECONDS)
        yamnet.append(yamnet_milliseconds(corpus, write(folder / "peer.wav", np.resize(stretch, SECONDS * RATE))))
    (idle, *costs), (_, *wakeups) = np.transpose(runs)
    print(f"{name} at 48 kHz, in ms a second: a file {spread(np.array(files))}; empty wake-ups {spread(idle)}")
    for kind, cost, wakes in zip(["live", "with a journal and a profile"], costs, wakeups, strict=True):
        # `cat` wakes for each chunk and does nothing. The worker's own wake-ups cost as much each.
        work = cost - idle * (1 + wakes / CHUNKS_A_SECOND)
        print(f"  {kind}: {spread(work)} more, {spread(work / yamnet)} times YAMNet; {spread(wakes)} worker wake-ups")


def lateness(crying: Audio, everyday: Audio) -> None:
    """Plays cries of 3 s between stretches of everyday sound, and times each announcement against its audio."""
    cries, gaps = (audio.reshape(-1, seconds * RATE)[:CRIES] for audio, seconds in [(crying, 3), (everyday, 4)])
    sound, size, late = pcm(np.hstack([gaps / 10, cries]).ravel()), 2 * RATE // CHUNKS_A_SECOND, []
    with subprocess.Popen(bare(RATE), stdin=PIPE, stdout=PIPE, stderr=DEVNULL, bufsize=0) as child:
        time.sleep(1)
        start = time.monotonic()

        def play() -> None:
            assert child.stdin
            for index in range(len(sound) // size):
                time.sleep(max(0, start + (index + 1) / CHUNKS_A_SECOND - time.monotonic()))
                child.stdin.write(sound[index * size : (index + 1) * size])
            child.stdin.close()

        threading.Thread(target=play).start()
        for event in map(json.loads, child.stdout or []):
            if event["event"] == "episode_started":
                late.append(time.monotonic() - start - event["at"])
    print(f"{len(late)} episodes were announced {spread(np.array(late))} s after the audio that decided them")


if __name__ == "__main__":
    corpus = Path(sys.argv[1]).resolve()
    crying, everyday = crying_and_everyday(corpus)
    with tempfile.TemporaryDirectory() as folder:
        live_cost("Crying", corpus, Path(folder), crying)
        live_cost("Everyday sound", corpus, Path(folder), everyday)
    lateness(crying, everyday)
