import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellheard.spreadsheet import RowError, SpreadsheetError, read_table, write_table


def ratings_in(text):
    rows = read_table(text.encode(), ("assessment", "score"), ("rater",))
    return [(row["assessment"], row["rater"], row.number("score")) for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "assessment,rater,score\na,Zoë,7.5\nb,Li,3\n",
        "\ufeffassessment;rater;score\r\na;Zoë;7,5\r\nb;Li;3",
        'assessment,rater,score\ra,Zoe\u0308,"7,5"\rb,Li,3,,\r',
        "Assessment\tRATER\t Score \na\tZoë\t7.5\nb\tLi\t3\n",
        'Scores, by "rater";;\n;;\nassessment;rater;score\n\na;Zoë;7,5\n;;\nb;Li;3\n;;\n',
        "sep=;\nscore;notes;assessment;rater\n7,5;x, y;a;Zoë\n3;;b;Li\n",
        ",assessment,rater,score,\n,a,Zoë,7.5,check this\n,b,Li,3,\n",
        'assessment, rater, score\na, "Zoë", 7.5\nassessment, rater, score\nb,\u00a0Li ,3\n',
        "```csv\nassessment,rater,score\n-,-,-\na,Zoë,7.5\nb,Li,3\n```\n",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(text):
    assert ratings_in(text) == [("a", "Zoë", 7.5), ("b", "Li", 3.0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "No column is headed assessment or score"),
        ("assessment,mark\na,7\n", "No column is headed score"),
        ("assessment,score,Score\na,7,8\n", 'Two columns are headed "score"'),
        ("assessment,score\na,7,5\n", "Row 2: It has more cells than the header"),
        ("Title\nassessment,score\n\na,nan\n", 'Row 4: The score "nan" is not a number'),
        ("assessment,score\na\n", "Row 2: The score is missing"),
        ('assessment,score\na,7\n"b,3\nc,4\n', "Row 3: It is not valid CSV"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(SpreadsheetError, match=message):
        ratings_in(text)


def test_a_table_past_a_limit_is_refused():
    with pytest.raises(SpreadsheetError, match="Row 2: It has over 20,000 cells"):
        read_table(b"score\n" + b"," * 20_000, ("score",))
    assert len(read_table(b"score\n1\n\n2\n\n", ("score",), max_rows=2)) == 2
    with pytest.raises(SpreadsheetError, match="over 2 rows"):
        read_table(b"score\n1\n2\n3\n", ("score",), max_rows=2)


def test_another_encoding_is_refused_rather_than_guessed():
    with pytest.raises(SpreadsheetError, match="CSV UTF-8"):
        read_table("learner\nJosé\n".encode("cp1252"), ("learner",))


def test_headers_may_be_written_as_words():
    (row,) = read_table(b"Learner;First language\n007;Thai\n", ("learner",), ("first_language",))
    assert (row["learner"], row["first_language"]) == ("007", "Thai")


def test_a_fence_or_a_rule_is_not_a_learner():
    rows = read_table(b"```\nlearner\n---\nana\n```\n", ("learner",))
    assert [row.name("learner") for row in rows] == ["ana"]


@pytest.mark.parametrize("cell", ["2.02601E+11", '"2,02601E+11"', "1E+15", "#N/A", "#REF!"])
def test_an_id_that_the_spreadsheet_spoilt_is_refused(cell):
    (row,) = read_table(f"learner,name\n{cell},Ana\n".encode(), ("learner",))
    with pytest.raises(RowError, match="Row 2: The spreadsheet has turned the learner into"):
        row.name("learner")


def test_text_cannot_become_a_formula_but_numbers_stay_numbers():
    data = write_table(["learner", "trend"], [["=1+1", -0.5], [" @x", None], ["+44", 2]])
    saved = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert saved[1:] == [["'=1+1", "-0.5"], ["' @x", ""], ["'+44", "2"]]


@given(st.lists(st.text('ab,;"\n=+-é', min_size=1).map(str.strip).filter(bool)))
def test_what_is_written_reads_back(names):
    data = write_table(["id", "name"], list(enumerate(names)))
    assert [row["name"] for row in read_table(data, ("id", "name"))] == names


@given(st.text('score,;"\n\r\t\x007.'))
def test_any_text_gives_rows_or_a_clear_error(text):
    try:
        rows = read_table(f"score\n{text}".encode(), ("score",))
    except RowError as error:
        line = error.line
    else:
        line = min((row.line for row in rows), default=2)
    assert line >= 2
