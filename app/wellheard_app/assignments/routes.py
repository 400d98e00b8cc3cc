"""Set homework, hand out links, follow the results and comment on them."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.assignments import comments, links, practice, results, schemas, service
from wellheard_app.assignments.own_work import own_assignments
from wellheard_app.assignments.tries import list_tries
from wellheard_app.http.dependencies import Anyone, Db, Staff, StoreDep, allow
from wellheard_app.http.responses import NOT_MODIFIED, answer_if_changed
from wellheard_app.platform.schemas import Id

router = APIRouter(prefix="/v1", tags=["Homework"])

Since = Annotated[str | None, Query(pattern=r"^[0-9]{1,18}$", description="An earlier `cursor`")]


@router.post("/classes/{class_id}/assignments", status_code=201)
def create_assignment(
    caller: Staff, db: Db, class_id: str, wanted: schemas.NewAssignment
) -> schemas.Assignment:
    """Set homework for a class, or for some of its learners."""
    return service.create_assignment(db, caller, class_id, wanted)


@router.get("/classes/{class_id}/assignments")
def list_assignments(caller: Staff, db: Db, class_id: str) -> schemas.AssignmentList:
    return results.list_assignments(db, caller, class_id)


@router.get("/assignments/{assignment_id}")
def get_assignment(caller: Staff, db: Db, assignment_id: str) -> schemas.Assignment:
    return service.describe_assignment(db, caller, assignment_id)


@router.patch("/assignments/{assignment_id}")
def update_assignment(
    caller: Staff, db: Db, assignment_id: str, change: schemas.AssignmentChange
) -> schemas.Assignment:
    """Change what is given. A null clears it; for `learners`, that means the whole class."""
    return service.update_assignment(db, caller, assignment_id, change)


@router.delete("/assignments/{assignment_id}", status_code=204)
def delete_assignment(caller: Staff, db: Db, assignment_id: str) -> None:
    """Delete an assignment. The recordings that were made for it stay with the class."""
    service.delete_assignment(db, caller, assignment_id)


@router.post("/assignments/{assignment_id}/copy", status_code=201)
def copy_assignment(
    caller: Staff, db: Db, assignment_id: str, wanted: schemas.CopyRequest
) -> schemas.Assignment:
    """Set the same items for the whole of another class."""
    return service.copy_assignment(db, caller, assignment_id, wanted)


@router.get(
    "/assignments/{assignment_id}/results", response_model=schemas.Results, responses=NOT_MODIFIED
)
def get_results(
    request: Request, caller: Staff, store: StoreDep, assignment_id: str, since: Since = None
) -> Response:
    """The grid of learners by items. Cheap to poll."""

    def answer(db: Session) -> Response:
        # Read before the results, so that what commits in between is sent twice and not never.
        state = results.grid_state(db, caller, assignment_id)
        grid = partial(
            results.grid, db, caller, assignment_id, state, int(since) if since else None
        )
        return answer_if_changed(request, repr(state), grid)

    return store.read(answer)


@router.get(
    "/assignments/{assignment_id}/export",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
def export_results(caller: Staff, db: Db, assignment_id: str) -> Response:
    """A CSV with a row for each learner and item."""
    table = results.grid_table(db, caller, assignment_id)
    headers = {"Content-Disposition": 'attachment; filename="homework.csv"'}
    return Response(table, media_type="text/csv", headers=headers)


@router.get("/classes/{class_id}/practice")
def get_class_practice(caller: Staff, db: Db, class_id: str) -> schemas.Practice:
    """Minimal pairs and word lists for the class's shared problems. Nothing is saved."""
    return practice.class_practice(db, caller, class_id)


@router.get("/learners/{learner_id}/practice")
def get_learner_practice(caller: Anyone, db: Db, learner_id: str) -> schemas.Practice:
    """The same, for one learner's weakest sounds."""
    return practice.learner_practice(db, caller, learner_id)


@router.post("/learners/{learner_id}/link", status_code=201)
def replace_link(
    request: Request,
    caller: Staff,
    db: Db,
    learner_id: str,
    wanted: Annotated[schemas.LinkRequest, Body(default_factory=schemas.LinkRequest)],
) -> schemas.Link:
    """Make the learner's link to your classes' homework. Their earlier one stops working."""
    return links.replace_link(db, caller, learner_id, str(wanted.site or request.base_url))


@router.delete("/learners/{learner_id}/link", status_code=204)
def end_link(caller: Staff, db: Db, learner_id: str) -> None:
    links.end_link(db, caller, learner_id)


@router.get("/classes/{class_id}/links")
def list_link_holders(caller: Staff, db: Db, class_id: str) -> schemas.LinkHolders:
    return links.link_holders(db, caller, class_id)


@router.get("/me/assignments", response_model=schemas.OwnAssignments, responses=NOT_MODIFIED)
def list_own_assignments(
    request: Request, caller: Annotated[Caller, allow("learner")], store: StoreDep
) -> Response:
    """A learner's homework, with their results and their teachers' comments."""
    own = store.read(lambda db: own_assignments(db, caller))
    return answer_if_changed(request, own.model_dump_json(by_alias=True))


@router.get("/items/{item_id}/tries")
def list_item_tries(
    caller: Annotated[Caller, allow("teacher", "learner")],
    db: Db,
    item_id: str,
    learner: Annotated[Id | None, Query(description="A token's own learner by default")] = None,
) -> schemas.TryList:
    """One learner's tries at an item."""
    return list_tries(db, caller, item_id, learner)


@router.get("/assessments/{assessment_id}/comments")
def list_comments(caller: Anyone, db: Db, assessment_id: str) -> schemas.CommentList:
    return comments.list_comments(db, caller, assessment_id)


@router.post("/assessments/{assessment_id}/comments", status_code=201)
def add_comment(
    caller: Staff, db: Db, assessment_id: str, wanted: schemas.NewComment
) -> schemas.Comment:
    """Comment on a recording or on one of its words. The learner sees it."""
    return comments.add_comment(db, caller, assessment_id, wanted)


@router.delete("/assessments/{assessment_id}/comments/{comment_id}", status_code=204)
def delete_comment(caller: Staff, db: Db, assessment_id: str, comment_id: str) -> None:
    comments.delete_comment(db, caller, assessment_id, comment_id)
