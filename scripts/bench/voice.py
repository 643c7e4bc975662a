"""Compare the voice measures with VoiceSauce's and Praat's, and time them. Usage: voice.py CORPUS"""

import csv
import io
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from clips import HEEDFUL, RATE, RUNS, Audio, clips_of, heedful_seconds, write

Table = dict[str, Audio]
DIFFERENCES = ["H1H2", "H2H4", "H1A1", "H1A2", "H1A3"]
LEVELS = ["H1", "H2", "H4", "A1", "A2", "A3", *DIFFERENCES]
# Heedful's names, and VoiceSauce's.
SOURCE = (
    {name.lower(): name + "u" for name in LEVELS}
    | {name.lower() + "c": name + "c" for name in LEVELS}
    | {name.lower(): name for name in ["CPP", "HNR05", "HNR15", "HNR25", "SHR"]}
)
TRACT = {f"{kind}{number}": f"s{kind.upper()}{number}" for kind in "fb" for number in range(1, 5)}


def tables(lines: Iterable[str], file_column: str, columns: Iterable[str]) -> dict[str, Table]:
    """Each file's columns, with NaN for an empty cell."""
    files: dict[str, list[dict[str, str]]] = {}
    for row in csv.DictReader(lines):
        files.setdefault(row[file_column], []).append(row)
    names = list(columns)
    return {
        file: {name: np.array([float(row[name] or "nan") for row in rows]) for name in names}
        for file, rows in files.items()
    }


def frames(*arguments: str | Path) -> dict[str, Table]:
    text = subprocess.check_output([HEEDFUL, "voice", "--frames", *arguments], text=True)
    return tables(io.StringIO(text), "file", ["time", "f0", *TRACT, *SOURCE])


def at(table: Table, name: str, seconds: Audio) -> Audio:
    """The values of the frames that hold these times."""
    return np.asarray(table[name][np.minimum((seconds * 100).astype(int), len(table[name]) - 1)])


def pitch_agreement(ours: Audio, theirs: Audio) -> str:
    both = (ours > 0) & (theirs > 0)
    close = np.mean(abs(ours[both] / theirs[both] - 1) <= 0.05)
    return f"F0 within 5% on {close:.1%} of {both.sum()} frames, which cover {both.sum() / (theirs > 0).sum():.1%}"


def against_voicesauce(folder: Path) -> None:
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        expected = tables(file, "Filename", ["t_ms", "strF0", *TRACT.values(), *SOURCE.values()])
    own = frames("--voice", "adult", folder)
    example = HEEDFUL.parent / "examples/voicesauce_bench"
    given = tables(io.StringIO(subprocess.check_output([example, folder], text=True)), "file", SOURCE)

    def pair(name: str, theirs: str) -> tuple[Audio, Audio]:
        found = [at(own[str(folder / file)], name, table["t_ms"] / 1000) for file, table in expected.items()]
        reference = np.concatenate([table[theirs] for table in expected.values()])
        return np.concatenate(found), reference if name == "shr" else np.where(reference == 0, np.nan, reference)

    print("VoiceSauce:", pitch_agreement(*pair("f0", "strF0")))
    print("  Median absolute difference: by itself; given VoiceSauce's pitch and formants (and its correlation)")
    for name, theirs in (TRACT | SOURCE).items():
        found, reference = pair(name, theirs)
        line = f"  {name:6} {np.nanmedian(abs(found - reference)):7.2f}"
        if name in SOURCE:
            found = np.concatenate([given[file][name] for file in expected])
            both = np.isfinite(found - reference)
            line += f" {np.median(abs(found - reference)[both]):7.2f}"
            line += f" ({np.corrcoef(found[both], reference[both])[0, 1]:.2f})"
        print(line)


def praat_pitch(sound: parselmouth.Sound) -> parselmouth.Pitch:
    return sound.to_pitch_ac(time_step=0.01, pitch_floor=60, pitch_ceiling=1600)


def against_praat(cries: list[Path], folder: Path) -> None:
    files = [write(folder / f"{index}.wav", soundfile.read(cry)[0]) for index, cry in enumerate(cries)]
    ours, sounds = frames(*files), [parselmouth.Sound(str(file)) for file in files]
    pitches = [praat_pitch(sound) for sound in sounds]
    found = np.concatenate([at(ours[str(file)], "f0", pitch.xs()) for file, pitch in zip(files, pitches, strict=True)])
    print("Praat:", pitch_agreement(found, np.concatenate([pitch.selected_array["frequency"] for pitch in pitches])))

    def praat_seconds() -> float:
        start = time.process_time()
        for sound in sounds:
            praat_pitch(sound)
            sound.to_formant_burg(time_step=0.01, max_number_of_formants=4, maximum_formant=RATE / 2)
            sound.to_harmonicity_ac(time_step=0.01, minimum_pitch=60)
        return time.process_time() - start

    length = sum(sound.duration for sound in sounds) / 1000
    runs = [(heedful_seconds("voice", *files) / length, praat_seconds() / length) for _ in range(RUNS)]
    heedful, praat = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"CPU time: {heedful:.1f} ms a second for all measures, against {praat:.1f} for Praat's three")


if __name__ == "__main__":
    corpus = Path(sys.argv[1]).resolve()
    against_voicesauce(corpus.parent / "reference/voicesauce")
    with tempfile.TemporaryDirectory() as name:
        against_praat(clips_of(corpus, "dev", ["infant_cry"]), Path(name))
