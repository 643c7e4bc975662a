"""Finds episodes of verbal protest in a file, an array or a stream."""

import json
import os
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .table import FilePath, Table, records, warn

Sensitivity = Literal["low", "medium", "high"]
#: The columns of `Detection.classes`.
CLASSES = tuple(_native.CLASSES)


@dataclass(frozen=True)
class Episode:
    """One stretch of crying, screaming or shouting. Times are seconds from the start of the sound."""

    start: float
    end: float
    #: When a live listener would have known of it.
    announced: float
    #: From 0 to 1. It ranks episodes, and is not a probability.
    confidence: float
    peak_level_dbfs: float
    kind: Literal["cry", "scream", "sob"] | None


@dataclass(frozen=True)
class Incident:
    """Episodes that are less than two minutes apart."""

    start: float
    end: float
    episodes: int
    #: The sum of its episodes' lengths.
    protest_s: float
    peak_level_dbfs: float


@dataclass(frozen=True, eq=False)
class Detection:
    """What `detect` found in one recording."""

    episodes: Table[Episode]
    incidents: Table[Incident]
    #: In seconds.
    duration: float
    #: The seconds that were not digital silence.
    heard: float
    model_hash: str
    #: Heedful's version, the model and the settings.
    provenance: str
    #: What was damaged in the file, if anything.
    problem: str | None
    #: From 0 to 1, for each 40 ms. At medium sensitivity, 0.5 starts an episode.
    scores: NDArray[np.float32] = field(repr=False)
    #: The start and end of each row of `classes` and `embeddings`, which covers about a second.
    sound_times: NDArray[np.float64] = field(repr=False)
    #: The probability of each of `CLASSES`.
    classes: NDArray[np.float32] = field(repr=False)
    #: The network's last hidden layer. It has meaning only for the same `model_hash`.
    embeddings: NDArray[np.float32] = field(repr=False)
    #: The classes that the model names well enough to be relied on.
    reliable_classes: tuple[str, ...] = field(repr=False)

    @property
    def score_times(self) -> NDArray[np.float64]:
        """The end of the 40 ms of each of `scores`."""
        return np.arange(1, len(self.scores) + 1, dtype=np.float64) * _native.STEP_SECONDS


def detect(
    source: FilePath | ArrayLike,
    rate: float | None = None,
    *,
    sensitivity: Sensitivity = "medium",
    model: FilePath | None = None,
    profile: FilePath | None = None,
    channel: int | None = None,
) -> Detection:
    """Searches an audio or video file, or an array of samples at `rate` hertz.

    An array is mono, or has its channels on either axis. Floats have full scale at 1. `channel` counts from 1.
    A damaged file gives what it holds, with a warning.
    """
    search = _native.Search(sensitivity, model, profile, channel)
    if isinstance(source, str | os.PathLike):
        if rate is not None:
            raise TypeError("a file has its own rate; give one only with an array")
        found = search.file(source)
    elif rate is None:
        raise TypeError("an array needs its sample rate: detect(samples, rate)")
    else:
        found = search.array(np.asarray(source), rate)
    rows, scores, sound_times, classes, embeddings = found
    file, episodes, incidents, reliable = json.loads(rows)
    warn(search.note(), file["problem"] and f"{file['file']}: {file['problem']}")
    return Detection(
        episodes=records(Episode, episodes, search.provenance()),
        incidents=records(Incident, incidents, search.provenance()),
        duration=file["duration_s"],
        heard=file["heard_s"],
        model_hash=file["model_hash"],
        provenance=search.provenance(),
        problem=file["problem"],
        scores=scores,
        sound_times=sound_times,
        classes=classes,
        embeddings=embeddings,
        reliable_classes=tuple(reliable),
    )


class Detector:
    """Searches sound that comes piece by piece. However it is cut, it gives the episodes that `detect` gives."""

    def __init__(
        self,
        rate: float,
        *,
        sensitivity: Sensitivity = "medium",
        model: FilePath | None = None,
        profile: FilePath | None = None,
        channel: int | None = None,
    ) -> None:
        search = _native.Search(sensitivity, model, profile, channel)
        warn(search.note())
        self._stream = _native.Stream(search, rate)
        self._provenance = search.provenance()

    def _episodes(self, rows: str) -> Table[Episode]:
        return records(Episode, json.loads(rows), self._provenance)

    def push(self, samples: ArrayLike) -> Table[Episode]:
        """Takes the next samples, with any channels on the last axis, and gives the episodes that have ended."""
        return self._episodes(self._stream.push(np.asarray(samples)))

    def gap(self, seconds: float) -> Table[Episode]:
        """Says that so much sound is missing here, and gives the episodes that this ends."""
        return self._episodes(self._stream.gap(seconds))

    def finish(self) -> Table[Episode]:
        """Ends the sound, and gives the last episodes."""
        return self.gap(0.0)

    @property
    def open_episode(self) -> Episode | None:
        """The episode that is going on, as far as it has come."""
        return next(iter(self._episodes(self._stream.open_episode())), None)

    @property
    def position(self) -> float:
        """The seconds that were pushed, and those of all gaps."""
        return self._stream.position()
