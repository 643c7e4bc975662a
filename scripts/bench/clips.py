"""What the benchmarks share: the corpus's dev clips, and running the command and reading its cost."""

import csv
import os
import re
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

Audio = NDArray[np.float64]
RATE = 16_000
RUNS = 5
SECONDS = 600
EVERYDAY = ["household", "ambience", "street", "adult_speech", "music"]
HEEDFUL = Path(__file__).resolve().parents[2] / "target/release/heedful"


def dev_clips(corpus: Path, labels: Sequence[str]) -> list[Path]:
    """The clean dev clips with one of these labels."""
    with (corpus / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "dev" and row["condition"] == "clean"]
    return [corpus / row["path"] for row in rows if row["label"] in labels]


def joined(clips: Sequence[Path], seconds: int) -> Audio:
    """The clips end to end in a fixed random order, repeated or cut to this length."""
    order = np.random.default_rng(1).permutation(len(clips))
    return np.resize(np.concatenate([soundfile.read(clips[index])[0] for index in order]), seconds * RATE)


def crying_and_everyday(corpus: Path) -> tuple[Audio, Audio]:
    return joined(dev_clips(corpus, ["infant_cry"]), SECONDS), joined(dev_clips(corpus, EVERYDAY), SECONDS)


def write(path: Path, audio: Audio, rate: int = RATE) -> Path:
    soundfile.write(path, audio.clip(-1, 1), rate, subtype="PCM_16")
    return path


def pcm(audio: Audio) -> bytes:
    return bytes((audio.clip(-1, 1) * 32767).astype("<i2").tobytes())


def listen(folder: Path, rate: int) -> list[str | Path]:
    files: list[str | Path] = ["--journal", folder / f"{time.time_ns()}.db", "--profile", folder / "profile.json"]
    return [HEEDFUL, "listen", "--stdin", "--rate", str(rate), "--format", "jsonl", *files]


def status(folder: Path, key: str) -> int:
    return int(re.findall(rf"^{key}:\s*(\d+)", (folder / "status").read_text(), re.MULTILINE)[0])


def heedful_seconds(*arguments: str | Path) -> float:
    """The CPU time of the whole command, start and decoding included, with one thread at work."""
    command = subprocess.Popen([HEEDFUL, *arguments], stdout=subprocess.DEVNULL, env={"RAYON_NUM_THREADS": "1"})
    _, status, usage = os.wait4(command.pid, 0)
    if status != 0:
        raise RuntimeError(f"heedful {arguments} failed")
    return usage.ru_utime + usage.ru_stime


def watched(*arguments: str | Path) -> tuple[float, float]:
    """The command's wall time in seconds, and its peak memory in MB, by GNU time."""
    timed: list[str | Path] = ["time", "--format=%e %M", HEEDFUL, *arguments]
    errors = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
    seconds, kibibytes = errors.split()[-2:]
    return float(seconds), int(kibibytes) * 1024 / 1e6
