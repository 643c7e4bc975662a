"""Print what listening in real time costs, against YAMNet. Linux only. Usage: live.py CORPUS"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE

import numpy as np
from clips import (
    HEEDFUL,
    RATE,
    RUNS,
    Audio,
    at_rate,
    crying_and_everyday,
    listen,
    pcm,
    write,
    yamnet_milliseconds,
)

LIVE_RATE, CHUNKS_A_SECOND = 48_000, 100
LEAD_SECONDS, LIVE_SECONDS = 2, 60

CRIES = 16


def bare(rate: int) -> list[str | Path]:
    """A listener that, like `detect`, has no journal and no profile."""
    return [HEEDFUL, "listen", "--stdin", "--rate", str(rate), "--format", "jsonl", "--no-journal", "--no-profile"]


def own_milliseconds(pid: int) -> float:
    """The CPU time of the SDK's threads. The one that reads the pipe stands for the platform's recorder, and is left out."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    own = [thread for thread in threads if (thread / "comm").read_text().startswith("heedful-")]
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in own) / 1e6


def paced(command: Sequence[str | Path], sound: bytes) -> float:
    """The milliseconds that a second of `sound` costs when it comes in real time."""
    size, start = 2 * LIVE_RATE // CHUNKS_A_SECOND, time.monotonic()
    with subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, bufsize=0) as child:
        assert child.stdin
        for index in range(len(sound) // size):
            if index == LEAD_SECONDS * CHUNKS_A_SECOND:
                before = own_milliseconds(child.pid)
            child.stdin.write(sound[index * size : (index + 1) * size])
            time.sleep(max(0, start + (index + 1) / CHUNKS_A_SECOND - time.monotonic()))
        return (own_milliseconds(child.pid) - before) / LIVE_SECONDS


def spread(values: Audio) -> str:
    return f"{np.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def live_cost(name: str, corpus: Path, folder: Path, audio: Audio) -> None:
    sound = pcm(at_rate(audio[: (LEAD_SECONDS + LIVE_SECONDS) * RATE], LIVE_RATE))
    peer = write(folder / "peer.wav", audio)
    runs = [(paced(listen(folder, LIVE_RATE), sound), yamnet_milliseconds(corpus, peer)) for _ in range(RUNS)]
    ours, theirs = np.transpose(runs)
    ratio = np.median(ours) / np.median(theirs)
    print(f"{name}, live at 48 kHz: {spread(ours)} ms a second, against YAMNet's {spread(theirs)}: {ratio:.2f} times")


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
        live_cost("Everyday sound", corpus, Path(folder), everyday)
    lateness(crying, everyday)
