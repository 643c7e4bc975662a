import heedful
import pytest
from conftest import command, rows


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


def test_a_journal_is_read_whole_or_by_days(recording, tmp_path):
    path = tmp_path / "journal.db"
    command("detect", recording, "--journal", path, "--started-at", "2025-03-14 13:05")
    journal = heedful.read_journal(path)
    assert len(journal.incidents) == len(journal.episodes) == len(journal.spans) == 1
    assert journal.incidents.to_pandas().start[0].startswith("2025-03-14T13:05:0")
    assert set(journal.episodes.columns) <= set(journal.episodes[0])
    assert heedful.read_journal(path, first_day="2025-03-15").incidents == []
    with pytest.raises(FileNotFoundError):
        heedful.read_journal(tmp_path / "none.db")
