"""What the benchmarks share: the corpus's clips, and running the command and reading its cost."""

import csv
import os
import re
import subprocess
import sys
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
ROOT = Path(__file__).resolve().parents[2]
HEEDFUL = ROOT / "target/release/heedful"


def clips_of(corpus: Path, split: str, labels: Sequence[str]) -> list[Path]:
    """The split's clean clips with one of these labels."""
    with (corpus / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split and row["condition"] == "clean"]
    return [corpus / row["path"] for row in rows if row["label"] in labels]


def joined(clips: Sequence[Path], seconds: int) -> Audio:
    """The clips end to end in a fixed random order, repeated or cut to this length."""
    order = np.random.default_rng(1).permutation(len(clips))
    return np.resize(np.concatenate([soundfile.read(clips[index])[0] for index in order]), seconds * RATE)


def crying_and_everyday(corpus: Path) -> tuple[Audio, Audio]:
    return joined(clips_of(corpus, "dev", ["infant_cry"]), SECONDS), joined(clips_of(corpus, "dev", EVERYDAY), SECONDS)


def quiet_room(everyday: Audio) -> Audio:
    """Room tone at -60 dBFS, and 3 s of faint everyday sound in each minute."""
    white = np.random.default_rng(1).standard_normal(len(everyday))
    tone = np.convolve(white, 0.9 ** np.arange(100), "same")
    is_heard = np.arange(len(everyday)) % (60 * RATE) < 3 * RATE
    return np.asarray(tone / tone.std() * 1e-3 + everyday * is_heard / 10)


def at_rate(audio: Audio, rate: int) -> Audio:
    return np.fft.irfft(np.fft.rfft(audio), len(audio) * rate // RATE) * rate / RATE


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


def yamnet_milliseconds(corpus: Path, path: Path) -> float:
    """YAMNet's CPU time for each second of a file at 16 kHz."""
    peer: list[str | Path] = [sys.executable, corpus.parent / "tools/yamnet.py", "speed", path]
    return float(subprocess.check_output(peer, stderr=subprocess.DEVNULL))


def watched(*arguments: str | Path) -> tuple[float, float]:
    """The command's wall time in seconds, and its peak memory in MB by GNU time."""
    timed: list[str | Path] = ["time", "--format=%M", HEEDFUL, *arguments]
    start = time.perf_counter()
    errors = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
    return time.perf_counter() - start, int(errors.split()[-1]) * 1024 / 1e6
