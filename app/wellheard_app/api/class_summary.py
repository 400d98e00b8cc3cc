"""How a class is doing, for polling. All scores come from the live model."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from sqlalchemy.orm import Session

from wellheard.confusions.counts import Tally
from wellheard_app.api.dependencies import Staff, TheStore
from wellheard_app.api.etags import answer_if_changed
from wellheard_app.api.learner_summary import LearnerSummary, summarise_learner
from wellheard_app.api.schemas import NOT_MODIFIED, Schema
from wellheard_app.store import classes, recent_work

router = APIRouter(prefix="/v1/classes/{class_id}", tags=["Classes"])

Since = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,18}_.{1,100}$", description="An earlier `cursor`")
]


class ClassSummary(Schema):
    id: str
    name: str | None
    model: str
    cursor: str = Field(description="Pass as `since` to get only the learners who change next")
    members: list[str] = Field(description="Everyone in the class, whether changed or not")
    learners: list[LearnerSummary]


@router.get("/summary", response_model=ClassSummary, responses=NOT_MODIFIED)
def get_class_summary(
    request: Request, caller: Staff, store: TheStore, class_id: str, since: Since = None
) -> Response:
    """Each learner's latest score, trend and weakest sounds. Cheap to poll."""

    def answer(db: Session) -> Response:
        # Read before the results, so that what commits in between is sent twice and not never.
        state = classes.class_state(db, caller, class_id)
        version = repr((state.name, state.size, _cursor(state)))
        return answer_if_changed(request, version, lambda: _summarise(db, class_id, state, since))

    return store.read(answer)


def _summarise(
    db: Session, class_id: str, state: classes.ClassState, since: str | None
) -> ClassSummary:
    model = state.live_model
    members = classes.members(db, class_id)
    seen = _seen(since, state)
    changed = [member for member in members if member.change > seen]
    scored = recent_work.scored(db, class_id, seen) if changed else {}
    sounds = recent_work.sounds(db, class_id, seen) if changed else {}
    return ClassSummary(
        id=class_id,
        name=state.name,
        model=model.name,
        cursor=_cursor(state),
        members=[member.id for member in members],
        learners=[
            summarise_learner(member, scored[member.id], Tally(sounds[member.id]), model)
            for member in changed
        ],
    )


def _cursor(state: classes.ClassState) -> str:
    return f"{state.last_change}_{_scored_by(state)}"


def _scored_by(state: classes.ClassState) -> str:
    return f"{state.live_model.name}_{state.live_model.extractor}"


def _seen(cursor: str | None, state: classes.ClassState) -> int:
    """The last change that the caller has. A new model, or a restored backup, changes everyone."""
    change, _, scored_by = (cursor or "").partition("_")
    is_current = scored_by == _scored_by(state) and int(change) <= state.last_change
    return int(change) if is_current else -1
