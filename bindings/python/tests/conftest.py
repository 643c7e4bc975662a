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
    """Breathy wails of 0.95 s with an unsteady pitch, and a pause after each."""
    rng, time = np.random.default_rng(seed), np.arange(int(seconds * RATE)) / RATE
    arch = np.sin(np.pi * np.minimum(time % 1.2 / 0.95, 1)).clip(0)
    wobble = np.interp(time, time[::64], rng.normal(0, 0.05, len(time[::64])))
    phase = 2 * np.pi * np.cumsum(390 * (1 + 0.4 * arch**0.5 + wobble)) / RATE
    source = sum(np.sin(n * phase) / n**0.5 for n in range(1, 13)) + rng.normal(0, 0.8, len(time))
    hertz = np.fft.rfftfreq(len(time), 1 / RATE)
    tract = sum(
        height / (1 + 1j * (hertz - at) / 90) for at, height in [(1300, 1), (1850, 0.7), (3100, 0.4), (4600, 0.2)]
    )
    voice = np.fft.irfft(np.fft.rfft(source) * tract, len(time))
    return 0.1 * arch**0.3 * voice / voice.std() + room(seconds, seed)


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
