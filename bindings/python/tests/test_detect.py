import dataclasses
import json
import signal
import subprocess
import threading
import time
import tracemalloc

import heedful
import numpy as np
import pandas
import pytest
from conftest import RATE, command, room, rows, scene


def test_a_file_gives_the_commands_episodes(recording):
    found = heedful.detect(recording)
    printed = [json.loads(line) for line in command("detect", recording, "--format", "jsonl").splitlines()]
    others = {"file": str(recording), "clock_time": None, "provenance": found.provenance}
    assert [dataclasses.asdict(episode) | others for episode in found.episodes] == printed
    (episode,), (incident,) = found.episodes, found.incidents
    assert (episode.start, episode.end) == pytest.approx((4, 10), abs=0.6)
    assert (incident.start, incident.end, incident.episodes) == (episode.start, episode.end, 1)
    (summary,) = rows(command("detect", recording, "--format", "summary"))
    assert (found.duration, found.heard, found.model_hash) == (15, 15, summary["model_hash"])


def test_tracks_line_up_with_the_sound(recording):
    found = heedful.detect(recording)
    high = found.score_times[found.scores > 0.5]
    assert len(found.scores) == 375 and 4 < high[0] < 6 and 9 < high[-1] < 11
    assert found.classes.shape == (len(found.sound_times), len(heedful.CLASSES))
    assert len(found.embeddings) == len(found.sound_times) and np.isfinite(found.embeddings).all()
    assert found.classes.sum(axis=1) == pytest.approx(1, abs=1e-3)
    likeliest = [heedful.CLASSES[index] for index in found.classes.argmax(axis=1)]
    assert likeliest[7] in ("cry", "scream", "sob") and likeliest[2] == "quiet"


@pytest.mark.parametrize(
    "form",
    [
        lambda samples: samples,
        lambda samples: samples / 32768,
        lambda samples: (samples / 32768).astype(np.float32),
        lambda samples: samples.astype(np.int32) << 16,
        lambda samples: np.stack([samples, samples]),
        lambda samples: np.stack([samples, samples], axis=1),
        lambda samples: np.repeat(samples, 2)[::2],
    ],
)
def test_an_array_in_any_usual_form_gives_the_files_episodes(recording, form):
    assert heedful.detect(form(scene()), RATE).episodes == heedful.detect(recording).episodes


@pytest.mark.parametrize("kind", [np.int32, np.int64])
def test_a_wide_array_is_heard_at_the_scale_of_its_values_or_refused(kind):
    expected, wide = heedful.detect(scene(), RATE).episodes, scene().astype(kind)
    with pytest.warns(UserWarning, match="taken for 16-bit"):
        assert heedful.detect(wide, RATE).episodes == expected
    detector, pieces = heedful.Detector(RATE), [wide[:0], *np.array_split(wide, 50)]
    with pytest.warns(UserWarning, match="taken for 16-bit"):
        assert [episode for piece in pieces for episode in detector.push(piece)] + detector.finish() == expected
    for refused in (lambda: detector.push(wide << 16), lambda: heedful.detect(wide * 255, RATE)):
        with pytest.raises(ValueError, match="full scale"):
            refused()


def test_8_bit_samples_are_heard():
    signed = (scene() >> 8).astype(np.int8)
    expected = heedful.detect(signed / 128, RATE).episodes
    assert len(expected) == 1 and heedful.detect(signed, RATE).episodes == expected
    assert heedful.detect((signed.astype(int) + 128).astype(np.uint8), RATE).episodes == expected


@pytest.mark.parametrize("rate", [16000.0, np.float32(16000), np.int64(16000)])
def test_a_rate_is_any_whole_number(rate):
    expected, detector = heedful.detect(scene(), RATE).episodes, heedful.Detector(rate)
    assert heedful.detect(scene(), rate).episodes == expected == detector.push(scene()) + detector.finish()


def test_a_video_format_goes_through_ffmpeg(recording):
    subprocess.run(["ffmpeg", "-v", "error", "-i", recording, recording.with_suffix(".m4a")], check=True)
    (episode,) = heedful.detect(recording.with_suffix(".m4a")).episodes
    assert (episode.start, episode.end) == pytest.approx((4, 10), abs=0.6)


@pytest.mark.parametrize("size", [160, 7001])
def test_a_stream_gives_the_same_episodes_however_it_is_cut(size):
    detector, samples, ended, was_open = heedful.Detector(RATE), scene(), [], False
    for start in range(0, len(samples), size):
        ended += detector.push(samples[start : start + size])
        was_open |= detector.open_episode is not None
    assert ended + detector.finish() == heedful.detect(samples, RATE).episodes
    assert was_open and detector.position == 15


@pytest.mark.parametrize("name", ["episodes", "incidents"])
def test_tables_keep_their_columns_and_types_in_pandas_also_when_empty(name):
    some, none = (getattr(heedful.detect(samples, RATE), name).to_pandas() for samples in (scene(), room(1)))
    both = pandas.concat([none, some])
    assert (len(some), len(none)) == (1, 0) and dict(none.dtypes) == dict(some.dtypes) == dict(both.dtypes)
    assert both.end.dtype == float and some.end[0] > some.start[0] and "command=detect" in some.provenance[0]


def test_bad_input_raises_ordinary_exceptions(tmp_path, recording):
    (tmp_path / "empty.wav").touch()
    for error, words, call in [
        (FileNotFoundError, "missing.wav", lambda: heedful.detect(tmp_path / "missing.wav")),
        (ValueError, "empty", lambda: heedful.detect(tmp_path / "empty.wav")),
        (TypeError, "sample rate", lambda: heedful.detect(scene())),
        (ValueError, "8000", lambda: heedful.detect(scene(), 100)),
        (ValueError, "whole number", lambda: heedful.detect(scene(), 16000.5)),
        (ValueError, "full scale", lambda: heedful.detect(scene().astype(float), RATE)),
        (ValueError, "shape", lambda: heedful.detect(np.zeros((100, 100)), RATE)),
        (TypeError, "float32", lambda: heedful.detect(np.zeros(9, complex), RATE)),
        (ValueError, "medium", lambda: heedful.detect(recording, sensitivity="loud")),
        (ValueError, "no channel 2", lambda: heedful.detect(recording, channel=2)),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_a_cut_file_gives_what_it_holds_with_a_warning(recording):
    recording.write_bytes(recording.read_bytes()[: 2 * RATE * 12])
    with pytest.warns(UserWarning, match="cut off"):
        assert len(heedful.detect(recording).episodes) == 1


def test_an_array_is_not_copied():
    samples = np.tile(scene(), 8)[::2]
    tracemalloc.start()
    heedful.detect(samples, 8000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < samples.nbytes / 4


@pytest.fixture
def ctrl_c():
    """A shell starts a background job with Ctrl-C ignored, and Python then leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_other_threads_run_and_ctrl_c_stops_the_search(ctrl_c):
    """The signal comes from a Python thread, which needs the lock. Unstopped, these 500 days would take hours."""
    endless, start = np.broadcast_to(np.float32(0.01), 500 * 86_400 * RATE), time.monotonic()
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        heedful.detect(endless, RATE)
    assert time.monotonic() - start > 0.3
