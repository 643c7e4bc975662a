"""Time each feature through each interface, on a small and a large input of test clips. Usage: wide.py CORPUS"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import heedful
import numpy as np
from clips import EVERYDAY, HEEDFUL, RATE, ROOT, clips_of, joined, pcm, watched, write

Times = dict[str, float]
#: Minutes of everyday sound, minutes of one voice, days of a journal, children in a study.
SIZES = {"small": (1, 1, 30, 30), "large": (100, 20, 3653, 130)}


def make_inputs(corpus: Path, folder: Path, minutes: int, voice_minutes: int, days: int, children: int) -> None:
    folder.mkdir(parents=True)
    crying, sound = clips_of(corpus, "test", ["infant_cry"]), joined(clips_of(corpus, "test", EVERYDAY), 60 * minutes)
    sound.reshape(minutes, -1)[::10, : 20 * RATE] = joined(crying, 20)
    (folder / "sound.txt").write_text("".join(f"{60 * at}\t{60 * at + 20}\tcry\n" for at in range(0, minutes, 10)))
    for name, audio in [("sound", sound), ("voice", joined(crying, 60 * voice_minutes))]:
        write(folder / f"{name}.wav", audio)
        (folder / f"{name}.pcm").write_bytes(pcm(audio))
    for ending in ("flac", "mp3"):
        subprocess.run(["ffmpeg", "-v", "error", "-i", folder / "sound.wav", folder / f"coded.{ending}"], check=True)
    subprocess.run([HEEDFUL.parent / "examples/wide_bench", folder, str(days)], check=True)

    # Noise, with a small difference between the groups, under the names of the real features.
    cohort = "".join(f"{clip},{index},{'ab'[index % 2]}\n" for index, clip in enumerate(crying[:20]))
    (folder / "cohort.csv").write_text(f"path,participant,label\n{cohort}")
    study = ["study", "cohort.csv", "--child-only", "--positive", "a", "--permutations", "0", "--save", "saved.json"]
    subprocess.run([HEEDFUL, *study, "--write-features", "real.csv"], cwd=folder, capture_output=True, check=True)
    names = (folder / "real.csv").read_text("utf-8-sig").splitlines()[0].split(",")[2:-1]
    values = np.random.default_rng(2).normal(size=(children, len(names))) + 0.2 * (np.arange(children) % 2)[:, None]
    rows = [f"c{index},{'ab'[index % 2]},{','.join(map(str, row))}" for index, row in enumerate(values)]
    (folder / "study.csv").write_text("\n".join([",".join(["participant", "label", *names]), *rows]))


def through_command() -> dict[str, tuple[float, float]]:
    journal = "--journal journal.db"
    commands = {
        "detect": "detect sound.wav",
        "voice": "voice voice.wav",
        "list": f"journal list --last 100 {journal}",
        "report": f"report -o - {journal}",
        "export": f"journal export --format json {journal}",
        "detect, FLAC": "detect coded.flac",
        "detect, MP3": "detect coded.mp3",
        "evaluate": "evaluate sound.wav",
        "explain": "explain sound.wav",
        "profile learn": "profile learn home sound.wav --profile profile.json",
        "corpus import": "corpus import annotated --unlabelled noise --dev 0 --test 0",
        "study": "study study.csv --positive a",
        "classify": "classify saved.json voice.wav --child-only",
    }
    os.mkdir("annotated")
    for name in ("sound.wav", "sound.txt"):
        os.link(name, f"annotated/{name}")
    return {name: watched(*words.split()) for name, words in commands.items()}


def through_program(command: Sequence[str | Path]) -> Times:
    """The program prints each feature's name and seconds."""
    output = subprocess.run([*command, Path.cwd()], capture_output=True, text=True, check=True).stdout
    return {name: float(seconds) for name, seconds in map(str.split, output.splitlines())}


def through_python() -> Times:
    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return {
        "detect": seconds(lambda: heedful.detect("sound.wav")),
        "voice": seconds(lambda: heedful.voice("voice.wav")),
        "export": seconds(lambda: heedful.read_journal("journal.db")),
    }


def row(size: str, name: str, command: tuple[float, float], others: Sequence[Times]) -> str:
    cells = [f"{times[name]:.3f}" if name in times else "" for times in others]
    return f"| {name} | {size} | {command[0]:.3f} | {command[1]:.0f} | {' | '.join(cells)} |"


if __name__ == "__main__":
    corpus, folders = Path(sys.argv[1]).resolve(), ROOT / "target/bench"
    classpath = (ROOT / "target/mobile/bench-classpath").read_text()
    programs: list[list[str | Path]] = [
        [HEEDFUL.parent / "examples/wide_bench"],
        ["java", f"-Djna.library.path={HEEDFUL.parent}", "-cp", classpath, "org.heedful.bench.WideKt"],
        [ROOT / "scripts/mobile/swift.sh", "bench"],
    ]
    shutil.rmtree(folders, ignore_errors=True)
    print(
        "| Feature | Input | Command, s | Its MB | Rust, s | Kotlin, s | Swift, s | Python, s |\n" + "| --- " * 8 + "|"
    )
    for size, amounts in SIZES.items():
        make_inputs(corpus, folders / size, *amounts)
        os.chdir(folders / size)
        others = [*map(through_program, programs), through_python()]
        for name, command in through_command().items():
            print(row(size, name, command, others), flush=True)
