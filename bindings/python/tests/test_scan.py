"""These start a real Ray with two workers, on loopback."""

import ipaddress
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path

import heedful
import psutil
import pyarrow.parquet
import pytest
import ray
from conftest import command, room, rows, scene, write
from heedful.connection import start_local_ray


@pytest.fixture(scope="module")
def cluster():
    start_local_ray(2)
    yield ray.get_runtime_context().gcs_address
    ray.shutdown()


@pytest.fixture
def archive(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for seed in range(4):
        write(folder / f"{seed}.wav", scene(seed))
    write(folder / "calm.wav", (room(5) * 32767).astype("<i2"))
    (folder / "broken.wav").touch()
    return folder


def table(folder, name):
    return pyarrow.parquet.read_table(folder / f"{name}.parquet").to_pylist()


def as_text(rows):
    def cell(value):
        return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)

    return [{name: cell(value) for name, value in row.items()} for row in rows]


def assert_as_one_process(archive, output):
    for name, form in [("episodes", "csv"), ("files", "summary")]:
        assert as_text(table(output, name)) == rows(command("detect", archive, "--jobs", 1, "--format", form))


def descendants(read):
    """What `read` makes of each process below this one. Ray's workers and FFmpeg may end at any moment."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            yield read(child)


def scan_command(*arguments, **environment):
    program = [Path(sys.executable).with_name("heedful-scan"), *arguments]
    return subprocess.run(program, check=False, capture_output=True, text=True, env=os.environ | environment)


def test_the_command_starts_its_own_ray_and_a_bad_file_stops_nothing(archive, tmp_path):
    done = scan_command(archive, "-o", tmp_path / "out", "--workers", "2")
    assert done.returncode == 1 and "broken.wav: the file is empty" in done.stderr
    assert_as_one_process(archive, tmp_path / "out")
    assert len(table(tmp_path / "out", "episodes")) == 4


def test_the_command_joins_a_cluster_by_its_address(cluster, archive, tmp_path):
    scan_command(archive, "-o", tmp_path / "out", "--address", cluster, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    assert_as_one_process(archive, tmp_path / "out")


def test_the_local_ray_keeps_to_loopback(cluster, archive, tmp_path):
    heedful.scan(archive, tmp_path / "out")
    links = chain(psutil.Process().net_connections(), *descendants(psutil.Process.net_connections))
    words = chain(psutil.Process().cmdline(), *descendants(psutil.Process.cmdline))
    ends = {end.ip for link in links for end in (link.laddr, link.raddr) if end}
    assert ends and all(ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in ends), ends
    assert not any(word.endswith("dashboard.py") for word in words)


def test_a_killed_workers_recording_goes_to_another(cluster, archive, tmp_path):
    """A worker waits inside a named pipe, which becomes a recording before that worker is killed."""
    os.mkfifo(slow := archive / "slow.wav")
    (manifest := tmp_path / "list.csv").write_text(
        "path\n" + "".join(f"{path}\n" for path in sorted(archive.iterdir()))
    )
    with ThreadPoolExecutor() as pool:
        scanning = pool.submit(heedful.scan, manifest, tmp_path / "out")
        with slow.open("wb"):
            write(tmp_path / "whole.wav", scene(9)).replace(slow)
            workers = []
            while not workers:
                children = descendants(lambda child: (child.name(), child.ppid()))
                workers = [parent for name, parent in children if name == "ffmpeg"]
            psutil.Process(workers[0]).kill()
        scanning.result(timeout=120)
    assert_as_one_process(archive, tmp_path / "out")
    assert len(table(tmp_path / "out", "episodes")) == 5


def test_names_that_are_not_utf8_and_start_times_reach_parquet(cluster, archive, tmp_path):
    for seed, name in enumerate([b"z\xe8.wav", b"z\xe9.wav"]):
        write(archive / os.fsdecode(name), scene(seed))
    heedful.scan(archive, tmp_path / "out")
    assert [Path(row["file"]).name for row in table(tmp_path / "out", "files")][-2:] == ["z\\xE8.wav", "z\\xE9.wav"]
    (manifest := archive / "list.csv").write_text("path,started_at\n0.wav,2026-03-14 13:05\n")
    heedful.scan(manifest, tmp_path / "out")
    (episode,) = table(tmp_path / "out", "episodes")
    assert episode["clock_time"] == f"2026-03-14 13:05:{episode['start']:06.3f}"
    assert episode["provenance"] in heedful.methods(tmp_path / "out")


def test_a_second_run_searches_only_what_is_left(cluster, archive, tmp_path):
    heedful.scan(archive, output := tmp_path / "out")
    settings, *done = (output / "progress.jsonl").read_text().splitlines(keepends=True)
    kept = [line for line in done if "broken.wav" not in line][:3]
    (output / "progress.jsonl").write_text("".join([settings, *kept, '{"file":']))
    files = heedful.scan(archive, output)
    assert len(files) == len((output / "progress.jsonl").read_text().splitlines()) - 1 == 6
    assert_as_one_process(archive, output)
    with pytest.raises(ValueError, match="another model, profile, sensitivity"):
        heedful.scan(archive, output, sensitivity="high")


def test_summaries_and_features_are_those_of_one_process(cluster, archive):
    with pytest.warns(UserWarning, match="broken.wav"):
        on_ray, here = heedful.summary(archive, workers=2), heedful.summary(archive)
    assert on_ray == here and [row["problem"] is None for row in on_ray] == [True] * 4 + [False, True]
    children = [archive / "0.wav", archive / "1.wav"]
    assert heedful.features(children, workers=2) == heedful.features(children) != []
    with pytest.raises((OSError, ValueError), match="broken.wav"):
        heedful.features([archive / "broken.wav"], workers=2)
