"""Synthesized recordings, and the command that the package must agree with."""

import csv
import io
import os
import subprocess
import wave

import numpy as np
import pytest

RATE = 16_000


def room(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 0.001, int(seconds * RATE))


def cry(seconds, seed=0):
    """Wails of 0.9 s with an unsteady pitch, and a breath after each."""
    rng, time = np.random.default_rng(seed), np.arange(int(seconds * RATE)) / RATE
    arch = np.sin(np.pi * np.minimum(time % 1.15 / 0.9, 1)).clip(0)
    wobble = np.interp(
        time, np.arange(0, seconds + 1, 0.02), rng.normal(0, 0.012, len(np.arange(0, seconds + 1, 0.02)))
    )
    pitch = (390 + 110 * arch**0.5) * (1 + wobble)
    phase = 2 * np.pi * np.cumsum(pitch) / RATE

    def gain(hertz):
        return sum(height / (1 + ((hertz - at) / 350) ** 2) for at, height in [(1100, 1), (3100, 0.5), (5200, 0.15)])

    voice = sum(gain(n * pitch) * np.sin(n * phase) for n in range(1, 15))
    return 0.15 * arch**0.4 * (voice + rng.normal(0, 0.03, len(time))) + room(seconds, seed)


def scene(seed=0):
    """Crying from 4 to 10 s of 15."""
    return (np.concatenate([room(4, seed), cry(6, seed), room(5, seed)]) * 32767).astype(np.int16)


def write(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return path


def command(*arguments):
    return subprocess.run(
        [os.environ["HEEDFUL_COMMAND"], *map(str, arguments)], check=False, capture_output=True, text=True
    ).stdout


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def recording(tmp_path):
    return write(tmp_path / "nap é.wav", scene())
