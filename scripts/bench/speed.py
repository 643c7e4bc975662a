"""Print what detection costs, beside YAMNet. Linux only. Usage: speed.py CORPUS"""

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
    watched,
    write,
)

DAYS = 30


def against_yamnet(corpus: Path, path: Path) -> str:
    peer: list[str | Path] = [sys.executable, corpus.parent / "tools/yamnet.py", "speed", path]
    ours, theirs = [], []
    for _ in range(RUNS):
        theirs.append(float(subprocess.check_output(peer, stderr=DEVNULL)))
        ours.append(1000 * heedful_seconds("detect", path) / SECONDS)
    heedful, yamnet = statistics.median(ours), statistics.median(theirs)
    return f"{heedful:.3f} ms a second, against YAMNet's {yamnet:.3f}: {heedful / yamnet:.3f} times"


def resampling(folder: Path, audio: Audio) -> None:
    """What a file costs beyond the same at 16 kHz, the reading of its further samples included."""
    paths = {rate: write(folder / f"{rate}.wav", at_rate(audio, rate), rate) for rate in (RATE, 44_100, 48_000)}
    runs = np.array([[heedful_seconds("detect", path) for path in paths.values()] for _ in range(RUNS)])
    for rate, more in zip(list(paths)[1:], np.median(runs[:, 1:] - runs[:, :1], axis=0), strict=True):
        print(f"Reading and resampling {rate} Hz: {1000 * more / SECONDS:.3f} ms a second more")


def month(folder: Path, ten_minutes: bytes) -> None:
    resident = []
    with subprocess.Popen(listen(folder, RATE), stdin=subprocess.PIPE, stdout=DEVNULL, stderr=DEVNULL) as child:
        assert child.stdin
        for _ in range(DAYS):
            child.stdin.writelines([ten_minutes] * 6 * 24)
            resident.append(status(Path(f"/proc/{child.pid}"), "VmRSS") * 1024 / 1e6)
        peak = status(Path(f"/proc/{child.pid}"), "VmHWM") * 1024 / 1e6
    days = ", ".join(f"{resident[day - 1]:.2f} after day {day}" for day in (1, 2, 10, 20, DAYS))
    print(f"Memory of `heedful listen`: {peak:.1f} MB at most; {days}")


def long_files(folder: Path, audio: Audio) -> None:
    for hours in (1, 10):
        with soundfile.SoundFile(folder / "long.wav", "w", RATE, 1, "PCM_16") as file:
            for _ in range(hours * 3600 // SECONDS):
                file.write(audio.clip(-1, 1))
        seconds, megabytes = watched("detect", folder / "long.wav")
        print(f"A file of {hours} h: {seconds:.1f} s, {megabytes:.1f} MB")


if __name__ == "__main__":
    corpus = Path(sys.argv[1]).resolve()
    crying, everyday = crying_and_everyday(corpus)
    home = np.concatenate([crying[: 30 * RATE], everyday[30 * RATE :]])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("Unbroken crying:", against_yamnet(corpus, write(folder / "crying.wav", crying)))
        print("Everyday sound:", against_yamnet(corpus, write(folder / "everyday.wav", everyday)))
        print("A quiet room:", against_yamnet(corpus, write(folder / "quiet.wav", quiet_room(everyday))))
        resampling(folder, quiet_room(everyday))
        month(folder, pcm(home))
        long_files(folder, home)
