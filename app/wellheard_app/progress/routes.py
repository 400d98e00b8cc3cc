"""How a learner or a class is doing. All scores come from the live model."""

from functools import partial
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy.orm import Session

from wellheard_app.http.dependencies import Anyone, Db, Staff, StoreDep
from wellheard_app.http.responses import NOT_MODIFIED, answer_if_changed
from wellheard_app.progress import sounds
from wellheard_app.progress.chart import chart_progress
from wellheard_app.progress.class_summary import class_state, summarise_class
from wellheard_app.progress.export import ExportTable, class_table
from wellheard_app.progress.schemas import (
    ClassSounds,
    ClassSummary,
    LearnerSounds,
    Progress,
    ProgressQuery,
    SoundsQuery,
)

router = APIRouter(prefix="/v1")

Since = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,18}_.{1,100}$", description="An earlier `cursor`")
]
SoundsWanted = Annotated[SoundsQuery, Query()]


@router.get(
    "/classes/{class_id}/summary",
    tags=["Classes"],
    response_model=ClassSummary,
    responses=NOT_MODIFIED,
)
def get_class_summary(
    request: Request, caller: Staff, store: StoreDep, class_id: str, since: Since = None
) -> Response:
    """Each learner's latest score, trend and weakest sounds. Cheap to poll."""

    def answer(db: Session) -> Response:
        # Read before the results, so that what commits in between is sent twice and not never.
        state = class_state(db, caller, class_id, store.settings.accent)
        summarise = partial(summarise_class, db, caller, class_id, state, since)
        return answer_if_changed(request, repr((state.name, state.size, state.cursor)), summarise)

    return store.read(answer)


@router.get(
    "/classes/{class_id}/export",
    tags=["Classes"],
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
def export_class(
    caller: Staff, db: Db, class_id: str, table: ExportTable = "recordings"
) -> Response:
    """A CSV with a row for each of the class's recordings, or for each word or phone in them."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(class_id, '')}.csv"}
    return Response(
        class_table(db, caller, class_id, table), media_type="text/csv", headers=headers
    )


@router.get(
    "/learners/{learner_id}/progress",
    tags=["Learners"],
    response_model=Progress,
    responses=NOT_MODIFIED,
)
def get_progress(
    request: Request,
    caller: Anyone,
    store: StoreDep,
    learner_id: str,
    query: Annotated[ProgressQuery, Query()],
) -> Response:
    """Scores and measures over time, rescored so that a new model never looks like progress."""
    chart = store.read(lambda db: chart_progress(db, caller, learner_id, query))
    return answer_if_changed(request, chart.model_dump_json())


@router.get("/learners/{learner_id}/sounds", tags=["Sounds"])
def get_learner_sounds(
    caller: Anyone, store: StoreDep, db: Db, learner_id: str, query: SoundsWanted
) -> LearnerSounds:
    """A learner's confusion matrix and weakest sounds."""
    return sounds.learner_sounds(db, caller, learner_id, query, store.settings.accent)


@router.get("/classes/{class_id}/sounds", tags=["Sounds"])
def get_class_sounds(
    caller: Staff, store: StoreDep, db: Db, class_id: str, query: SoundsWanted
) -> ClassSounds:
    """The shared problems of a class's present learners, and their groups with like errors."""
    return sounds.class_sounds(db, caller, class_id, query, store.settings.accent)
