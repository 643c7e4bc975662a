"""Print what a profile gains and costs. Usage: learning.py POOL days|unshared|lessons|voices [SPLIT [DAYS]]

It drives the command with the simulated homes of `day.py`, which lies in ../shared/tools.
"""

import functools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from scipy.signal import butter, lfilter, sosfilt

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT.parent / "shared" / "tools"))
import day

HEEDFUL = os.environ.get("HEEDFUL_COMMAND", str(ROOT / "target" / "release" / "heedful"))
RATE, REVIEWED_DAYS, WRONG_SHARE, LESSONS, CONFIRMED, SCENES = 16_000, 3, 0.1, 12, 5, 150
KINDS = {
    "cry": ({"infant_cry"}, (62, 86)),
    "scream": ({"scream", "shout"}, (72, 94)),
    "sob": ({"sob", "child_cry"}, (56, 74)),
}
RIGHT_LESSONS = [
    ("happy", {"laugh"}),
    ("home", {"dog"}),
    ("home", {"child_play", "playground"}),
    ("home", {"programme"}),
]
Row = dict[str, str]
Home, teach = day.Home, day.teach
# Clips come again and again, and decoding them is half the work.
soundfile.read = functools.cache(soundfile.read)


def heedful(*args: object) -> str:
    return subprocess.run([HEEDFUL, *map(str, args)], check=True, capture_output=True, text=True).stdout


def live_a_day(pool: Path, split: str, profiles: dict[str, Path | None], unshared: bool, number: int) -> dict[str, Any]:
    """Plays one day to a listener for each profile. With `unshared`, reviewed days have every other clip to themselves."""
    home = Home(pool, split, number)
    if unshared:
        home.rows = home.rows[number >= day.FIRST_REVIEWED_DAY :: 2]
    blocks = list(home.blocks())
    home.blocks = lambda: blocks
    day.Home = lambda *_: home

    def teach_with_slips(command: list[str], journal: list[str], is_true: dict[str, bool]) -> None:
        slips = random.Random(number).sample(list(is_true), round(WRONG_SHARE * len(is_true) + 0.25))
        teach(command, journal, {uid: true != (uid in slips) for uid, true in is_true.items()})

    results = {}
    for name, profile in profiles.items():
        day.teach = teach_with_slips if name == "a tenth wrong" else teach
        with tempfile.TemporaryDirectory() as folder:
            command = [HEEDFUL, "--profile", str(profile)] if profile else [HEEDFUL]
            results[name] = day.live_a_day(pool, split, command, folder, number)
    return results


def compare_days(pool: Path, split: str, days: list[dict[str, Path | None]], unshared: bool = False) -> None:
    """Takes the profiles of each day."""
    with ProcessPoolExecutor() as workers:
        lived = [workers.submit(live_a_day, pool, split, own, unshared, number) for number, own in enumerate(days)]
    for name in days[0]:
        summary = day.summarize([results.result()[name] for results in lived])
        alerted = statistics.mean(kind["alerted"] for kind in summary["incidents"].values())
        print(f"{name}: alerted {alerted:.3f}, {json.dumps(summary)}", flush=True)


def reviewed_days(pool: Path, split: str, folder: Path, days: int, unshared: bool) -> None:
    profiles = {name: folder / name for name in (["reviewed"] if unshared else ["reviewed", "a tenth wrong"])}
    for number in range(REVIEWED_DAYS):
        live_a_day(pool, split, {**profiles}, unshared, day.FIRST_REVIEWED_DAY + number)
    compare_days(pool, split, [{"no profile": None, **profiles}] * days, unshared)


def write_scene(home: Any, path: Path, voice: list[Row], seconds: float, spl: float, far: bool, tv: bool) -> Path:
    """One voice, eight seconds after listening has started."""
    home.unused.clear()
    dry = home.run_of("voice", voice, seconds, 2)[: 20 * RATE]
    if far:
        dry, spl = sosfilt(butter(1, 800, fs=RATE, output="sos"), dry), spl + day.NEXT_ROOM_DB
    audio = np.pad(home.heard(dry, spl), (8 * RATE, RATE))
    tone = lfilter([1], [1, -0.9], home.chance.standard_normal(len(audio)))
    audio += tone / tone.std() * home.gain(home.chance.uniform(*day.ROOM_TONE_SPL))
    if tv:
        programme = home.run_of("television", home.labelled({"programme"}), len(audio) / RATE, 1)[: len(audio)]
        audio += home.heard(programme, home.chance.uniform(45, 60))[: len(audio)]
    soundfile.write(path, audio.clip(-1, 1), RATE)
    return path


def found_in(scenes: list[Path], profile: Path | None = None) -> set[Path]:
    lines = heedful("detect", "--format", "jsonl", *(["--profile", profile] if profile else []), *scenes)
    return {Path(episode["file"]) for episode in map(json.loads, lines.splitlines()) if episode["believed"]}


def judge(scenes: list[Path], verdict: str, profile: Path) -> None:
    journal = ["--journal", profile.with_suffix(".db")]
    for hour, scene in enumerate(scenes):
        heedful("detect", scene, *journal, "--started-at", f"2026-03-02T{hour:02}:00Z")
    incidents = json.loads(heedful("journal", *journal, "export", "--format", "json"))["incidents"]
    heedful("journal", *journal, "mark", *(incident["id"] for incident in incidents), verdict)
    heedful("profile", "--profile", profile, "learn", "verdicts", *journal)


def by_voice(rows: list[Row]) -> dict[str, list[Row]]:
    voices = defaultdict(list)
    for row in rows:
        voices[row["group"]].append(row)
    return voices


def lessons(pool: Path, split: str, folder: Path) -> None:
    """The points of recall that twelve lessons cost each kind of protest, on scenes that hold the taught clips too."""
    home, chance = Home(pool, split, 0), random.Random(1)
    scenes: dict[str, list[Path]] = defaultdict(list)
    for kind, (labels, spl) in KINDS.items():
        rows = home.labelled(labels)
        for index in range(2 * SCENES):
            voice, far = by_voice(rows)[chance.choice(rows)["group"]], index % 2 == 1
            seconds, tv = 15 if kind == "sob" else chance.choice([0, 15]), chance.random() < 0.5
            path = write_scene(home, folder / f"{kind}{index}.wav", voice, seconds, chance.uniform(*spl), far, tv)
            scenes[f"{kind}, far" if far else kind].append(path)
    every = [scene for kind in scenes.values() for scene in kind]
    before = found_in(every)
    print("Found with no profile:", {kind: f"{len(before & set(own)) / len(own):.2f}" for kind, own in scenes.items()})

    def profiles() -> Iterator[tuple[str, Path, list[Path]]]:
        plans = {"right lessons": [(sound, labels, 5) for sound, labels in RIGHT_LESSONS] * 3}
        plans |= {f"{kind} as happy": [("happy", labels, 1)] * LESSONS for kind, (labels, _) in KINDS.items()}
        for name, plan in plans.items():
            for sound, labels, count in plan:
                clips = [pool / row["path"] for row in chance.sample(home.labelled(labels), count)]
                heedful("profile", "--profile", folder / name, "learn", sound, *clips)
            yield name, folder / name, []
        for kind in KINDS:
            judged = chance.sample(sorted(before & set(scenes[kind] + scenes[f"{kind}, far"])), LESSONS)
            judge(judged, "false-alarm", folder / kind)
            yield f"{kind} as false alarm", folder / kind, judged

    for name, profile, judged in profiles():
        after, rest = found_in(every, profile), {kind: set(own) - set(judged) for kind, own in scenes.items()}
        costs = {kind: 100 * (len(before & own) - len(after & own)) / len(own) for kind, own in rest.items()}
        print(f"{name}:", {kind: round(cost, 1) for kind, cost in costs.items()}, flush=True)


def voices(pool: Path, split: str, folder: Path, days: int) -> None:
    """Confirms five faint incidents of each voice that has eight clips, and counts the misses on its other clips.

    False alerts are counted with another voice's profile each day.
    """
    home, chance = Home(pool, split, 0), random.Random(1)
    profiles, misses = [], [0, 0]
    for number, voice in enumerate(by_voice([row for row in home.rows if row["class"] == "protest"]).values()):
        if len(voice) < 8:
            continue
        takes = [
            [
                write_scene(home, folder / f"{number}-{clip}-{take}.wav", [row], 0, chance.uniform(58, 72), True, False)
                for take in range(6)
            ]
            for clip, row in enumerate(voice)
        ]
        before = found_in([scene for clip in takes for scene in clip])
        taught = [clip for clip in chance.sample(takes, len(takes)) if before & set(clip)][:CONFIRMED]
        if len(taught) == CONFIRMED:
            profiles.append(profile := folder / str(number))
            judge([min(before & set(clip)) for clip in taught], "right", profile)
            rest = [scene for clip in takes if clip not in taught for scene in clip]
            counts = [len(set(rest) - before), len(set(rest) - found_in(rest, profile))]
            misses = [total + count for total, count in zip(misses, counts, strict=True)]
            print(f"voice {number}, {voice[0]['label']}: {counts[0]} to {counts[1]} of {len(rest)} missed", flush=True)
    print(f"Misses in all: {misses[0]} to {misses[1]}", flush=True)
    in_turn = [profiles[number % len(profiles)] for number in range(days)]
    if in_turn:
        compare_days(pool, split, [{"no profile": None, "one voice": profile} for profile in in_turn])


def main(pool: str, part: str, split: str = "test", days: str = "18") -> None:
    with tempfile.TemporaryDirectory() as folder:
        if part == "lessons":
            lessons(Path(pool), split, Path(folder))
        elif part == "voices":
            voices(Path(pool), split, Path(folder), int(days))
        else:
            reviewed_days(Path(pool), split, Path(folder), int(days), {"days": False, "unshared": True}[part])


if __name__ == "__main__":
    main(*sys.argv[1:])
