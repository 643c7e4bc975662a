import heedful
import pytest
from conftest import command, room, rows, write


def test_voice_gives_the_commands_table(recording):
    measured, printed = heedful.voice(recording), rows(command("voice", recording))
    assert list(measured.to_pandas().columns) == list(printed[0]) and len(measured) == len(printed) >= 4
    for row, line in zip(measured, printed, strict=True):
        assert (row["start"], row["f0_mean"]) == pytest.approx((float(line["start"]), float(line["f0_mean"])), rel=1e-3)
        assert 400 < row["f0_mean"] < 520


def test_voice_keeps_to_the_childs_intervals(recording):
    labels = recording.with_suffix(".txt")
    labels.write_text("3.9\t6.2\tCHI\n6.2\t11\tMOT\n")
    assert [round(row["start"]) for row in heedful.voice(recording, annotations=labels)] == [4, 5]


@pytest.mark.parametrize("frames", [False, True])
def test_a_calm_recordings_table_has_the_same_types(recording, tmp_path, frames):
    with pytest.warns(UserWarning, match="no vocalization"):
        calm = heedful.voice(write(tmp_path / "calm.wav", (room(2) * 32767).astype("<i2")), frames=frames).to_pandas()
    assert dict(calm.dtypes) == dict(heedful.voice(recording, frames=frames).to_pandas().dtypes)
    assert list(calm.select_dtypes(exclude="number")) == [
        "file",
        "type",
        *["voice_type"] * (not frames),
        "clock_time",
        "provenance",
    ]


def test_features_gives_the_commands_row_for_each_child(recording, tmp_path):
    write(tmp_path / "calm.wav", (room(2) * 32767).astype("<i2"))
    (children := tmp_path / "list.csv").write_text(f"path,participant\n{recording.name},a\ncalm.wav,b\n", "utf-8")
    with pytest.warns(UserWarning, match="no vocalization"):
        table = heedful.features(children, all_voices=True)
    (first, second), (printed, _) = table, rows(command("features", children, "--all-voices"))
    assert table.columns == tuple(printed) and first["f0_mean"] == pytest.approx(float(printed["f0_mean"]))
    assert (second["participant"], second["vocalizations"], second["f0_mean"]) == ("b", 0, None)
    assert heedful.features([recording], all_voices=True)[0]["f0_mean"] == first["f0_mean"]


def test_summary_gives_the_commands_rows(recording):
    (row,), (printed,) = heedful.summary(recording), rows(command("summary", recording))
    assert list(row) == list(printed) and row["crying_s"] == pytest.approx(float(printed["crying_s"]), abs=0.01)
    assert (row["duration_s"], row["child_vocalizations"], row["turns"]) == (15, 5, 0) and 5 < row["crying_s"] < 7
    with pytest.raises(ValueError, match="by must be"):
        heedful.summary(recording, by="day")


def test_methods_are_the_commands(recording, tmp_path):
    for result, words in [
        (heedful.detect(recording), ["detect", "--format", "csv"]),
        (heedful.voice(recording), ["voice"]),
    ]:
        (saved := tmp_path / "saved.csv").write_text(command(*words, recording), "utf-8")
        assert heedful.methods(result) == heedful.methods(saved) == command("methods", saved).strip()
        assert f"Heedful {heedful.__version__}" in heedful.methods(result)


def test_a_journal_is_read_whole_or_by_days(recording, tmp_path):
    path = tmp_path / "journal.db"
    command("detect", recording, "--journal", path, "--started-at", "2025-03-14 13:05")
    journal = heedful.read_journal(path)
    assert len(journal.incidents) == len(journal.episodes) == len(journal.spans) == 1
    assert journal.incidents.to_pandas().start[0].startswith("2025-03-14T13:05:0")
    assert set(journal.episodes.columns) <= set(journal.episodes[0])
    assert heedful.read_journal(path, first_day="2025-03-15").incidents == []
    empty = heedful.read_journal(path, first_day="2025-03-15")
    for name in ("incidents", "episodes", "spans"):
        some, none = (getattr(tables, name) for tables in (journal, empty))
        numbers = {column for column in some.columns if isinstance(some[0][column], int | float)}
        assert numbers <= set(none.to_pandas().select_dtypes(["number", "boolean"]))
    with pytest.raises(FileNotFoundError):
        heedful.read_journal(tmp_path / "none.db")
