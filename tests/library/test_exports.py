import parselmouth
import pytest
import tgt
from parselmouth.praat import call
from praatio.textgrid import openTextgrid

from tests.sample_reports import learner_report, sample_report
from wellheard.exports import TABLES
from wellheard.exports.textgrid import write_textgrid
from wellheard.report import Report


def read_back(report, folder):
    path = folder / "report.TextGrid"
    write_textgrid(report, path)
    return parselmouth.read(str(path))


def intervals(grid, tier):
    queries = ("Get label of interval", "Get start time of interval", "Get end time of interval")
    numbers = range(1, call(grid, "Get number of intervals", tier) + 1)
    return [tuple(call(grid, query, tier, number) for query in queries) for number in numbers]


def test_praat_reads_every_tier(tmp_path):
    report = learner_report()
    grid = read_back(report, tmp_path)
    names = [call(grid, "Get tier name", tier) for tier in (1, 2, 3, 4)]
    assert names == ["words", "phones", "pauses", "errors"]
    spoken = [(word.text, word.start_s, word.end_s) for word in report.words if word.start_s]
    assert [interval for interval in intervals(grid, 1) if interval[0]] == spoken
    assert [label for label, *_ in intervals(grid, 2)[1:4]] == ["AY", "TH", "IH"]
    assert intervals(grid, 3)[1] == ("pause", 1.32, pytest.approx(2.22))
    points = range(1, call(grid, "Get number of points", 4) + 1)
    assert [call(grid, "Get label of point", 4, point) for point in points] == [
        "/θ/ as /s/",
        "/ɹ/ as /l/",
        "found inserted",
        "/z/ dropped",
        "old omitted",
    ]


def test_quotes_and_overlaps_leave_a_tier_whole(tmp_path):
    report = sample_report("one two")
    first, second = report.words
    odd = second.model_copy(update={"text": 'a "café"', "start_s": 0.3, "end_s": 99.0})
    grid = read_back(report.model_copy(update={"words": [first, odd]}), tmp_path)
    assert intervals(grid, 1)[-1] == ('a "café"', first.end_s, report.duration_s)


@pytest.mark.parametrize("report", [learner_report(), sample_report("café")])
def test_praatio_and_tgt_read_it_too(report, tmp_path):
    read_back(report, tmp_path)
    path = str(tmp_path / "report.TextGrid")
    spoken = [word.text for word in report.words if word.start_s]
    assert [entry.label for entry in openTextgrid(path, False).getTier("words")] == spoken
    assert [entry.text for entry in tgt.read_textgrid(path).get_tier_by_name("words")] == spoken


def rows(name, report):
    table = TABLES[name]
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows(report)]


def test_a_recording_has_one_row_whether_or_not_it_was_scored():
    report = learner_report()
    (scored,) = rows("recordings", report)
    assert scored["comprehensibility"] == report.comprehensibility.score
    assert (scored["fluency_score"], scored["fluency"]) == (80, 70)
    assert (scored["mispronounced"], scored["omitted"]) == ("think really bugs", "old")
    (silent,) = rows("recordings", Report.unscorable("no_speech", "Nothing was heard."))
    assert (silent["reason"], silent["comprehensibility"]) == ("no_speech", None)


def test_each_word_and_each_phone_has_a_row():
    report = learner_report()
    words, phones = rows("words", report), rows("phones", report)
    assert [row["word"] for row in words] == [word.text for word in report.words]
    assert (words[1]["ipa"], words[1]["duration_s"], words[-1]["stress_heard"]) == ("θɪŋk", 0.32, 2)
    assert len(phones) == sum(len(word.phones) for word in report.words)
    wanted = {"word_number": 2, "phone_number": 1, "phone": "TH", "heard": "S", "duration_s": 0.08}
    assert wanted.items() <= phones[1].items()
