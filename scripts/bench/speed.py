"""Print what detection costs, beside YAMNet. Linux only. Usage: speed.py CORPUS"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import DEVNULL

import numpy as np
import soundfile
from clips import (
    RATE,
    RUNS,
    SECONDS,
    Audio,
    at_rate,
    crying_and_everyday,
    heedful_seconds,
    listen,
    pcm,
    quiet_room,
    status,
    write,
    yamnet_milliseconds,
)

DAYS, CRYING_HOURS = 30, 6


def against_yamnet(corpus: Path, path: Path) -> str:
    ours, theirs = [], []
    for _ in range(RUNS):
        theirs.append(yamnet_milliseconds(corpus, path))
        ours.append(1000 * heedful_seconds("detect", path) / soundfile.info(path).duration)
    heedful, yamnet = statistics.median(ours), statistics.median(theirs)
    return f"{heedful:.3f} ms a second, against YAMNet's {yamnet:.3f}: {heedful / yamnet:.3f} times"


def resampling(folder: Path, audio: Audio) -> None:
    """What a file costs beyond the same at 16 kHz, the reading of its further samples included."""
    paths = {rate: write(folder / f"{rate}.wav", at_rate(audio, rate), rate) for rate in (RATE, 44_100, 48_000)}
    runs = np.array([[heedful_seconds("detect", path) for path in paths.values()] for _ in range(RUNS)])
    for rate, more in zip(list(paths)[1:], np.median(runs[:, 1:] - runs[:, :1], axis=0), strict=True):
        print(f"Reading and resampling {rate} Hz: {1000 * more / SECONDS:.3f} ms a second more")


def month(folder: Path, home: bytes, quiet: bytes) -> None:
    """Each day has ten minutes of `home` in each of twelve hours, and is otherwise `quiet`."""
    resident = []
    with subprocess.Popen(listen(folder, RATE), stdin=subprocess.PIPE, stdout=DEVNULL, stderr=DEVNULL) as child:
        assert child.stdin
        for _ in range(DAYS):
            child.stdin.writelines([home, *[quiet] * 5] * 12 + [quiet] * 72)
            resident.append(status(Path(f"/proc/{child.pid}"), "VmRSS") * 1024 / 1e6)
        peak = status(Path(f"/proc/{child.pid}"), "VmHWM") * 1024 / 1e6
    days = ", ".join(f"{resident[day - 1]:.2f} after day {day}" for day in (1, 2, 10, 20, DAYS))
    print(f"Memory of `heedful listen`: {peak:.1f} MB at most; {days}")


def long_cry(folder: Path, crying: Audio) -> None:
    """The crying pauses for 3 s in every 12, so that one incident gathers episodes all the time."""
    sound, totals = pcm(crying * (np.arange(len(crying)) % (12 * RATE) < 9 * RATE)), [0.0]
    with subprocess.Popen(listen(folder, RATE), stdin=subprocess.PIPE, stdout=DEVNULL, stderr=DEVNULL) as child:
        assert child.stdin
        for _ in range(CRYING_HOURS):
            child.stdin.writelines([sound] * (3600 // SECONDS))
            ticks = Path(f"/proc/{child.pid}/stat").read_text().split()[13:15]
            totals.append(sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"))
    print("CPU seconds in each hour of crying:", ", ".join(f"{seconds:.1f}" for seconds in np.diff(totals)))


if __name__ == "__main__":
    corpus = Path(sys.argv[1]).resolve()
    crying, everyday = crying_and_everyday(corpus)
    home = np.concatenate([crying[: 30 * RATE], everyday[30 * RATE :]])
    quiet = quiet_room(everyday)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("Unbroken crying:", against_yamnet(corpus, write(folder / "crying.wav", crying)))
        print("Everyday sound:", against_yamnet(corpus, write(folder / "everyday.wav", everyday)))
        print("An hour of a quiet room:", against_yamnet(corpus, write(folder / "quiet.wav", np.tile(quiet, 6))))
        resampling(folder, quiet)
        long_cry(folder, crying)
        month(folder, pcm(home), pcm(quiet))
