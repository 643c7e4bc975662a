"""Print librosa's features of generated frames at both resolutions, as the JSON that the front end's test compares with."""

import json

import librosa
import numpy as np
from numpy.typing import NDArray

RATE, FFT = 16_000, 512
BANDS_BY_FRAME = {400: 40, 512: 80}


def signals(frame: int) -> dict[str, NDArray[np.float64]]:
    time = np.arange(frame) / RATE
    noise = np.random.default_rng(1).standard_normal(frame)
    harmonics = np.sum([np.sin(2 * np.pi * 450 * k * time) / k for k in range(1, 17)], axis=0)
    return {
        "tone in noise": 0.5 * np.sin(2 * np.pi * 1000 * time) + 0.002 * noise,
        "harmonics": 0.3 * harmonics + 0.002 * noise,
        "chirp": 0.4 * np.sin(2 * np.pi * (200 + 140_000 * time) * time) + 0.002 * noise,
        "loud noise": 0.25 * noise,
        "faint rumble": 0.0005 * np.cumsum(noise),
    }


def reference(name: str, signal: NDArray[np.float64]) -> dict[str, object]:
    samples = np.round(signal * 32768).astype(np.int16)
    audio, frame = samples / 32768, len(samples)
    padded = np.pad(audio, (FFT - frame) // 2)
    magnitude = np.abs(librosa.stft(padded, n_fft=FFT, win_length=frame, center=False))
    bands = BANDS_BY_FRAME[frame]
    mel = librosa.feature.melspectrogram(S=magnitude**2, sr=RATE, n_mels=bands, fmin=100, fmax=7000, norm=None)
    log_mel = librosa.power_to_db(mel, top_db=None)
    gmm = np.concatenate(
        [
            librosa.feature.mfcc(S=log_mel, n_mfcc=24),
            librosa.feature.zero_crossing_rate(audio, frame_length=frame, center=False),
            librosa.feature.spectral_rolloff(S=magnitude, sr=RATE),
            librosa.feature.spectral_centroid(S=magnitude, sr=RATE),
            librosa.feature.spectral_contrast(S=magnitude, sr=RATE),
        ]
    )
    return {
        "name": name,
        "samples": samples.tolist(),
        "log_mel": log_mel[:, 0].round(4).tolist(),
        "gmm": gmm[:, 0].round(4).tolist(),
    }


if __name__ == "__main__":
    cases = (case for frame in BANDS_BY_FRAME for case in signals(frame).items())
    lines = (json.dumps(reference(name, signal), separators=(",", ":")) for name, signal in cases)
    print("[\n" + ",\n".join(lines) + "\n]")
