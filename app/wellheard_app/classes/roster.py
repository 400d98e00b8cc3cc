"""Imports a class list. An id that belongs to someone with another name is never taken over."""

from itertools import count
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from wellheard.spreadsheet import read_roster
from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import visible_details
from wellheard_app.classes.enrolment import enrol, share_names, unshare_names
from wellheard_app.classes.schemas import (
    AddedLearner,
    ChangedLearner,
    RosterChoices,
    RosterImported,
    RosterRow,
)
from wellheard_app.classes.service import find_class, member_ids
from wellheard_app.platform.changes import next_change
from wellheard_app.platform.database import upsert
from wellheard_app.platform.errors import ConflictError
from wellheard_app.platform.imports import Import, RowsFile
from wellheard_app.platform.schemas import MAX_ID_LENGTH, folded
from wellheard_app.tables import Enrolment, Learner

MAX_ROSTER_ROWS = 5000


class _Known(NamedTuple):
    """A learner who is stored already."""

    id: str
    name: str | None
    first_language: str | None
    is_member: bool
    has_visible_details: bool

    def is_named(self, name: str | None) -> bool:
        return name is not None and self.name is not None and folded(name) == folded(self.name)

    def conflicts_with(self, row: RosterRow) -> bool:
        is_correction = self.is_member and self.has_visible_details
        return bool(row.name and self.name) and not self.is_named(row.name) and not is_correction


def import_roster(
    session: Session, caller: Caller, class_id: str, file: RowsFile, choices: RosterChoices
) -> RosterImported:
    find_class(session, caller, class_id)
    roster = Import(file, RosterRow, MAX_ROSTER_ROWS, read_roster)
    rows: dict[str, RosterRow] = {}
    for number, row in roster.rows.items():
        if rows.setdefault(row.learner, row) != row:
            roster.reject(number, "An earlier row has the same learner, with other details.")
    roster.raise_if_rejected()

    change = next_change(session)
    is_member = Learner.id.in_(member_ids(class_id))
    stored = select(
        Learner.id, Learner.name, Learner.first_language, is_member, visible_details(caller)
    )
    known = {
        each.id: _Known(*each)
        for each in session.execute(stored.where(Learner.id.in_(rows) | is_member))
    }
    resolved = _resolve_conflicts(session, rows, known, choices)
    answer = RosterImported(
        learners=len(resolved),
        passed_over=roster.passed_over,
        ignored_columns=roster.ignored_columns,
    )
    details = []
    for row in resolved:
        old = known.get(row.learner, _Known(row.learner, None, None, False, True))
        may_change = old.has_visible_details or old.is_named(row.name)
        new = _with_details(old, row) if may_change else old
        details.append({"id": new.id, "name": new.name, "first_language": new.first_language})
        if not old.is_member:
            answer.added.append(AddedLearner(learner=new.id, name=new.name if may_change else None))
        elif new != old:
            answer.changed.append(ChangedLearner(learner=new.id, name=new.name, old_name=old.name))

    _save_learners(session, details, change)
    unshare_names(
        session,
        [row.learner for row in resolved if row.learner in known and not known[row.learner].name],
    )
    enrol(session, caller, class_id, [row.learner for row in resolved])
    # Whoever gives a learner's name knows it.
    named = [
        row.learner
        for row, saved in zip(resolved, details, strict=True)
        if row.name and folded(row.name) == folded(saved["name"] or "")
    ]
    share_names(session, Enrolment.class_id == class_id, Enrolment.learner_id.in_(named))
    session.commit()
    return answer


def _with_details(old: _Known, row: RosterRow) -> _Known:
    """An empty cell leaves what was known, and only a learner's own class can correct a name."""
    name = (row.name or old.name) if old.is_member else (old.name or row.name)
    return old._replace(name=name, first_language=row.first_language or old.first_language)


def _resolve_conflicts(
    session: Session, rows: dict[str, RosterRow], known: dict[str, _Known], choices: RosterChoices
) -> list[RosterRow]:
    """The rows, each with the id of the learner whom it means."""
    # Those whom an earlier import of the same list gave an id such as `17-2`.
    renumbered = {
        (each.id.rpartition("-")[0], folded(each.name)): each.id
        for each in known.values()
        if each.is_member and each.name and each.id not in rows
    }
    resolved, conflicts, taken = [], [], set(rows)
    for row in rows.values():
        other = known.get(row.learner)
        if other is None or not other.conflicts_with(row) or row.learner in choices.same:
            resolved.append(row)
        elif own_id := renumbered.get((row.learner, folded(row.name or ""))):
            resolved.append(row.model_copy(update={"learner": own_id}))
        elif row.learner in choices.new:
            taken.add(own_id := _free_id(session, row.learner, taken))
            resolved.append(row.model_copy(update={"learner": own_id}))
        else:
            known_name = other.name if other.has_visible_details else None
            conflicts.append({"learner": row.learner, "name": row.name, "known_name": known_name})
    if conflicts:
        first = conflicts[0]
        owner = f'"{first["known_name"]}"' if first["known_name"] else "someone with another name"
        raise ConflictError(
            "learner_conflict",
            f'Nothing was saved. The id "{first["learner"]}" belongs to {owner}, and this list '
            f'gives it to "{first["name"]}". For each of `conflicts`, send `same=ID` if they are '
            "one learner, or `new=ID` for a new learner with another id.",
            conflicts=conflicts,
        )
    return resolved


def _free_id(session: Session, wanted: str, taken: set[str]) -> str:
    candidates = (f"{wanted[: MAX_ID_LENGTH - 5]}-{number}" for number in count(2))
    return next(each for each in candidates if each not in taken and not session.get(Learner, each))


def _save_learners(session: Session, details: list[dict[str, str | None]], change: int) -> None:
    if details:
        insert = upsert(session, Learner).values(change=change, known_to_staff=True)
        columns = ("name", "first_language", "change", "known_to_staff")
        replace = {column: insert.excluded[column] for column in columns}
        session.connection().execute(
            insert.on_conflict_do_update(index_elements=["id"], set_=replace), details
        )
