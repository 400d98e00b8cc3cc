import csv
import io

import parselmouth
import pytest
from parselmouth.praat import call

from tests.sample_reports import learner_report, sample_report
from wellheard.exports import table_row, to_csv, to_textgrid
from wellheard.report import Report


def read_back(report, folder):
    path = folder / "report.TextGrid"
    path.write_text(to_textgrid(report), encoding="utf-8")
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


def test_the_table_has_a_row_for_each_report_and_no_formula():
    report, refused = learner_report(), Report.unscorable("no_speech", "Nothing was heard.")
    data = to_csv([table_row("=cmd.wav", report), table_row("quiet.wav", refused)])
    scored, silent = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert scored["audio"] == "'=cmd.wav"
    assert float(scored["comprehensibility"]) == report.comprehensibility.score
    assert (scored["fluency_score"], scored["fluency"]) == ("80", "70.0")
    assert (scored["mispronounced"], scored["omitted"]) == ("think really bugs", "old")
    assert (silent["reason"], silent["comprehensibility"]) == ("no_speech", "")
