#!/usr/bin/env python3
"""Adds EmoGator's sobs and cries of distress to a pool's `train` split, as weak, model-labelled protest.

    add_bursts.py EMOGATOR_CLONE POOL

A burst of "sadness" counts as a sob if the breath breaks it up. One of anger, distress, fear or pain counts if the voice
stays high. Only speakers who are already in `train` are taken. Needs: pip install numpy scipy soundfile soxr
"""

import csv
import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray
from scipy.signal import find_peaks

REPOSITORY, RATE, FRAME = "fredbuhl/EmoGator", 16_000, 400
NAME = re.compile(r"data/mp3/(\d+)-(\d\d)-\d\.mp3")
SADNESS, DISTRESS = {"24"}, {"03", "11", "15", "19"}
Audio = NDArray[np.float32]
Row = dict[str, str]


def frames_and_levels(audio: Audio) -> tuple[Audio, Audio]:
    """Frames of 25 ms, and how many decibels each lies below the loudest."""
    frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
    levels = 10 * np.log10((frames**2).mean(axis=1) + 1e-12)
    return frames, levels - levels.max()


def is_broken(audio: Audio) -> bool:
    """Whether it has three bursts or more, over at least 0.5 s."""
    bursts = find_peaks(frames_and_levels(audio)[1], height=-18, prominence=6, distance=4)[0]
    return bool(len(bursts) >= 3 and (bursts[-1] - bursts[0]) * FRAME >= 0.5 * RATE)


def stays_high(audio: Audio) -> bool:
    """Whether it is loud, with a pitch of 330 Hz or more, for 0.4 s."""
    frames, levels = frames_and_levels(audio)
    lags = np.fft.irfft(np.abs(np.fft.rfft(frames[levels > -15], 2 * FRAME)) ** 2)[:, : RATE // 80]
    lags = lags / lags[:, :1]
    lags[np.minimum.accumulate(lags, axis=1) > 0] = 0
    high = (lags.argmax(axis=1) <= RATE / 330) & (lags.max(axis=1) > 0.5)
    return bool(high.sum() * FRAME >= 0.4 * RATE)


def read(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def main(clone: Path, pool: Path) -> None:
    clips, sources = read(pool / "manifest.csv"), read(pool / "sources.csv")
    splits = {row["path"]: row["split"] for row in clips}
    known = [row for row in sources if row["repository"] == REPOSITORY]
    speakers: dict[str, set[str]] = {}
    for row in known:
        speakers.setdefault(Path(row["original"]).name.split("-")[0], set()).add(splits[row["path"]])
    git, commit, taken = ["git", "-C", str(clone)], known[0]["commit"], {row["original"] for row in known}
    added: list[Row] = []
    for original in subprocess.check_output([*git, "ls-tree", "-r", "--name-only", commit], text=True).split():
        name = NAME.fullmatch(original)
        if not name or name[2] not in SADNESS | DISTRESS or speakers.get(name[1]) != {"train"} or original in taken:
            continue
        data = subprocess.check_output([*git, "show", f"{commit}:{original}"])
        channels, rate = soundfile.read(io.BytesIO(data), dtype="f4", always_2d=True)
        audio = soxr.resample(channels.mean(axis=1), rate, RATE)
        label, suits = ("sob", is_broken) if name[2] in SADNESS else ("adult_distress", stays_high)
        if len(audio) < RATE / 2 or np.abs(audio).max() < 1e-3 or not suits(audio):
            continue
        path = Path("pool", "train", label, Path(original).with_suffix(".flac").name)
        (pool / path).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(pool / path, audio * 0.7 / np.abs(audio).max(), RATE)
        clip = {"path": str(path), "original": original, "seconds": f"{len(audio) / RATE:.2f}", "label": label}
        kind = {"class": "protest", "split": "train", "condition": "clean", "strength": "weak", "open": "yes"}
        added.append(known[0] | clip | kind | {"group": f"emogator-{name[1]}", "age": "adult"})
    for table, rows in (("manifest.csv", clips), ("sources.csv", sources)):
        with (pool / table).open("a", newline="", encoding="utf-8") as file:
            csv.DictWriter(file, list(rows[0]), extrasaction="ignore").writerows(added)
    print(f"Added {len(added)} clips, {sum(row['label'] == 'sob' for row in added)} of them sobs.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
