"""Print what detection costs, beside YAMNet. Linux only. Usage: speed.py CORPUS"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import DEVNULL

import numpy as np
import soundfile
from clips import RATE, RUNS, SECONDS, Audio, crying_and_everyday, heedful_seconds, listen, pcm, status, watched, write


def against_yamnet(corpus: Path, path: Path) -> str:
    peer: list[str | Path] = [sys.executable, corpus.parent / "tools/yamnet.py", "speed", path]
    ours, theirs = [], []
    for _ in range(RUNS):
        theirs.append(float(subprocess.check_output(peer, stderr=DEVNULL)))
        ours.append(1000 * heedful_seconds("detect", path) / SECONDS)
    heedful, yamnet = statistics.median(ours), statistics.median(theirs)
    return f"{heedful:.3f} ms a second, against YAMNet's {yamnet:.3f}: {heedful / yamnet:.2f} times"


def day(folder: Path, ten_minutes: bytes) -> None:
    resident = []
    with subprocess.Popen(listen(folder, RATE), stdin=subprocess.PIPE, stdout=DEVNULL, stderr=DEVNULL) as child:
        assert child.stdin
        for _ in range(24):
            child.stdin.writelines([ten_minutes] * 6)
            resident.append(status(Path(f"/proc/{child.pid}"), "VmRSS") * 1024 / 1e6)
        peak = status(Path(f"/proc/{child.pid}"), "VmHWM") * 1024 / 1e6
    hours = ", ".join(f"{resident[hour - 1]:.2f} after {hour} h" for hour in (2, 6, 12, 24))
    print(f"Memory of `heedful listen`: {peak:.1f} MB at most; {hours}")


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
        day(folder, pcm(home))
        long_files(folder, home)
