"""A class list as a school's system exports it."""

import re
from dataclasses import replace

from wellheard.spreadsheet.rows import Row
from wellheard.spreadsheet.tables import Table, read_table

OPTIONAL_COLUMNS = ("name", "first_name", "last_name", "first_language", "email")


def read_roster(data: bytes, max_rows: int | None = None) -> Table:
    """Rows with a `learner`, and perhaps a `name`, as "First Last", and a `first_language`."""
    table = read_table(data, ("learner",), OPTIONAL_COLUMNS, max_rows)
    headings, others = dict(table.headings), list(table.other_headings)
    id_column = "learner"
    if email := headings.pop("email", None):
        # Moodle exports "ID number" even where a school has given out none.
        if any(row.cells.get("learner") for row in table):
            others.append(email)
        else:
            id_column, headings["learner"] = "email", email
    ids = [row.cells.get(id_column, "") for row in table]
    # pandas saves a column of whole numbers with a gap in it as 101.0, 102.0 and so on.
    if all(re.fullmatch(r"(\d+\.0)?", each) for each in ids):
        ids = [each.removesuffix(".0") for each in ids]
    rows = [
        replace(row, cells=row.cells | {"learner": each, "name": _name(row)})
        for row, each in zip(table, ids, strict=True)
    ]
    return Table(rows, headings, others, table.passed_over)


def _name(row: Row) -> str:
    name, first, last = (row.cells.get(part, "") for part in ("name", "first_name", "last_name"))
    if first and last:
        return name if name.startswith(first) and last in name else f"{first} {last}"
    # Beside "Surname", a column headed "Name" holds the first name.
    if name and last and f" {last} " not in f" {name.replace(',', ' ')} ":
        return f"{name} {last}"
    return name or first or last
