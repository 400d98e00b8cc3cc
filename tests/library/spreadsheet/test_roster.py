import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from wellheard.spreadsheet import RowError, SpreadsheetError, read_roster, read_table

CLASS = [("1", "Zoë Martin"), ("2", "Kemal Demir")]
ROWS = [["Student ID", "Full name"], [1, "Zoë Martin"], [2.0, "Kemal Demir"]]


def learners(data):
    roster = read_roster(data.encode() if isinstance(data, str) else data)
    return [(row.name("learner"), row.name("name")) for row in roster]


def workbook(id_format="General", **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = id_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "Learner;First name;Surname\n1;Zoë;Martin\n2;Kemal;Demir\n",
        "Student ID,Full name\n1,Zoë Martin\n2,Kemal Demir\nTotal: 2 students\n",
        "Class 7b\n\nID,Name,Surname\n1,Zoë,Martin\n2,Kemal,Demir\n,Total,2\nExported on 5 May\n",
        "First name,Last name,ID number,Email address\nZoë,Martin,1,z@x.org\nKemal,Demir,2,\n",
        'Adno,Name,Forename,Surname\n1,"Martin, Zoë",Zoë,Martin\n2,Demir Kemal,Kemal,Demir\n',
        "Student,ID,Surname\nZoë Martin,1,Martin\nKemal Demir,2,Demir\n2 students,,\n",
        "learner,name\n1.0,Zoë Martin\0\n2.0,Kemal Demir\n",
        "id,learner,name\n8,1,Zoë Martin\n9,2,Kemal Demir\n",
    ],
)
def test_each_systems_export_gives_the_same_learners(text):
    assert learners(text) == CLASS


def test_what_was_passed_over_is_named():
    roster = read_roster(b"Student ID,L1,Form,Email\n1,Thai,7b,a@x.org\nTotal:,1 student\n")
    assert roster.rows[0]["first_language"] == "Thai"
    assert roster.headings == {"learner": "Student ID", "first_language": "L1"}
    assert roster.other_headings == ["Form", "Email"]
    assert roster.passed_over == {3: "Total: 1 student"}


def test_the_email_address_is_the_id_only_where_nobody_has_a_number():
    header = "First name,Last name,ID number,Email address\n"
    assert learners(f"{header}Zoë,Martin,,z@x.org\n") == [("z@x.org", "Zoë Martin")]
    assert learners(f"{header}A,B,,a@x.org\nC,D,2,c@x.org\n") == [("", "A B"), ("2", "C D")]


def test_data_that_looks_like_a_total_is_kept():
    rows = "total,Ana\ntotal1,\nsum-2,\nstudent 1,\n"
    assert len(learners(f"learner,name\n{rows}")) == 4
    assert len(read_table(b"text\nTotal\nNote: it rains.\n", ("text",))) == 2


def test_a_workbook_reads_as_its_csv_does():
    titled = [["Class list"], [], *ROWS, ["Total", 2]]
    titled[3] = [*titled[3], None, "a note beside the table"]
    data = workbook(About=[["Made by the office"]], Class=titled)
    assert learners(data) == CLASS
    assert [row.line for row in read_roster(data)] == [4, 5]


def test_a_workbooks_ids_are_read_as_they_are_shown():
    assert learners(workbook("000", Class=ROWS))[0][0] == "001"
    assert learners(workbook(Class=[["learner"], [202601000123]])) == [("202601000123", "")]
    with pytest.raises(RowError, match="Format the column as text"):
        learners(workbook(Class=[["learner"], [12345678901234567890]]))


def test_two_sheets_of_learners_are_not_guessed_between():
    with pytest.raises(SpreadsheetError, match='"A" and "B" each hold'):
        learners(workbook(A=ROWS, B=ROWS))


def test_a_workbook_past_the_limit_is_refused_unread():
    file = io.BytesIO(workbook(Class=ROWS))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/image.bmp", bytes(51 << 20))
    with pytest.raises(SpreadsheetError, match="over 50 MB"):
        learners(file.getvalue())


@given(st.integers(4, 4000), st.binary(max_size=8))
def test_a_damaged_workbook_is_read_rightly_or_refused(place, damage):
    data = workbook(Class=ROWS)
    try:
        found = learners(data[:place] + damage + data[place + len(damage) :])
    except SpreadsheetError:
        return
    assert found == CLASS
