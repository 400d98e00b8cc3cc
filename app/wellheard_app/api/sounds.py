"""Which sounds a learner or a class confuses, and people's annotations of a recording."""

from collections import defaultdict
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import ColumnElement

from wellheard.confusions.counts import LABELS, UNNAMED, Counts, Source, Tally, confusions
from wellheard.confusions.rates import PhoneRate, weakest_sounds
from wellheard.study.results import Cluster
from wellheard.text.phones import IPA
from wellheard_app.api.dependencies import Admin, Anyone, Db, Staff
from wellheard_app.api.schemas import Id, Schema, Strict, Time
from wellheard_app.errors import not_found
from wellheard_app.store import sounds, tables
from wellheard_app.store.access import visible_assessments
from wellheard_app.store.assessments import find_assessment
from wellheard_app.store.changes import next_change
from wellheard_app.store.classes import find_class, find_learner, member_ids, recorded_for
from wellheard_app.store.tables import Assessment

MAX_ANNOTATION_CHARACTERS = 100_000
# With fewer, a learner's place among the groups would be chance.
FEWEST_ERRORS_TO_GROUP = 5

router = APIRouter(prefix="/v1", tags=["Sounds"])


class SoundsQuery(Strict):
    source: Source = Field(
        "wellheard", description="Wellheard's own phone errors, the recogniser's, or annotations"
    )
    exercise: Id | None = None
    recorded_after: Time | None = None
    recorded_before: Time | None = None


class LearnerSounds(Schema):
    learner: str
    source: Source
    recordings: int
    word_error_rate: float | None
    phones: list[str | None] = Field(description="The matrix's labels. Null is the empty phone")
    ipa: list[str | None]
    matrix: list[list[int]] = Field(description="Counts by expected phone, then by heard phone")
    unnamed: list[int] = Field(description="By expected phone: errors that fit no other phone")
    weakest: list[PhoneRate]


class SharedProblem(PhoneRate):
    learners: list[str] = Field(description="Those with it among their weakest, worst first")


class ClassSounds(Schema):
    class_id: str = Field(serialization_alias="class")
    source: Source
    recordings: int
    weakest: list[SharedProblem]
    groups: list[Cluster] = Field(description="Empty unless learners' errors really differ")


class AnnotationRequest(Strict):
    canonical: str = Field(max_length=MAX_ANNOTATION_CHARACTERS, examples=["TH IH NG K"])
    perceived: str = Field(max_length=MAX_ANNOTATION_CHARACTERS, examples=["S IH NG sil"])


class Annotation(Schema):
    assessment_id: str = Field(serialization_alias="assessment")
    canonical: str
    perceived: str
    created_at: datetime


@router.get("/learners/{learner_id}/sounds")
def get_learner_sounds(
    caller: Anyone, db: Db, learner_id: str, wanted: Annotated[SoundsQuery, Query()]
) -> LearnerSounds:
    """A learner's confusion matrix and weakest sounds."""
    find_learner(db, caller, learner_id)
    theirs = Assessment.learner_id == learner_id, visible_assessments(caller)
    tallies = _tallies(db, wanted, *theirs).get(learner_id, [])
    total = Tally.total(tallies)
    counts = total.counts
    return LearnerSounds(
        learner=learner_id,
        source=wanted.source,
        recordings=len(tallies),
        word_error_rate=total.word_error_rate,
        phones=list(LABELS),
        ipa=[label and IPA[label] for label in LABELS],
        matrix=counts[:, :UNNAMED].tolist(),
        unnamed=counts[:, UNNAMED].tolist(),
        weakest=weakest_sounds(counts),
    )


@router.get("/classes/{class_id}/sounds")
def get_class_sounds(
    caller: Staff, db: Db, class_id: str, wanted: Annotated[SoundsQuery, Query()]
) -> ClassSounds:
    """The shared problems of a class's present learners, and their groups with like errors."""
    find_class(db, caller, class_id)
    by_members = Assessment.learner_id.in_(member_ids(class_id))
    tallies = _tallies(db, wanted, recorded_for(class_id), by_members)
    counts = {learner: Tally.total(own).counts for learner, own in sorted(tallies.items())}
    return ClassSounds(
        class_id=class_id,
        source=wanted.source,
        recordings=sum(map(len, tallies.values())),
        weakest=_shared_problems(counts),
        groups=_groups(counts),
    )


@router.post("/assessments/{assessment_id}/annotations")
def annotate(caller: Admin, db: Db, assessment_id: str, labels: AnnotationRequest) -> Annotation:
    """Say which phones a person heard, aligned one to one. This replaces any earlier annotation."""
    next_change(db)  # Waits for a deletion in progress.
    find_assessment(db, caller, assessment_id)
    annotation = sounds.save_annotation(db, assessment_id, labels.canonical, labels.perceived)
    db.commit()
    return Annotation.model_validate(annotation)


@router.get("/assessments/{assessment_id}/annotations")
def get_annotation(caller: Admin, db: Db, assessment_id: str) -> Annotation:
    if annotation := db.get(tables.Annotation, assessment_id):
        return Annotation.model_validate(annotation)
    raise not_found("annotation")


@router.delete("/assessments/{assessment_id}/annotations", status_code=204)
def delete_annotation(caller: Admin, db: Db, assessment_id: str) -> None:
    next_change(db)
    find_assessment(db, caller, assessment_id)
    sounds.delete_annotation(db, assessment_id)
    db.commit()


def _tallies(
    db: Db, wanted: SoundsQuery, *conditions: ColumnElement[bool]
) -> dict[str, list[Tally]]:
    chosen = sounds.recorded(wanted.exercise, wanted.recorded_after, wanted.recorded_before)
    return sounds.tallies_by_learner(db, *conditions, *chosen, source=wanted.source)


def _shared_problems(counts: dict[str, Counts]) -> list[SharedProblem]:
    """A rare sound that a few learners each missed once is nobody's problem, and is left out."""
    own_weakest = [
        (learner, sound) for learner, own in counts.items() for sound in weakest_sounds(own)
    ]
    sufferers = defaultdict(list)
    for learner, sound in sorted(own_weakest, key=lambda pair: pair[1].recognition_interval[1]):
        sufferers[sound.phone].append(learner)
    return [
        SharedProblem(**dict(sound), learners=sufferers[sound.phone])
        for sound in weakest_sounds(sum(counts.values(), Tally().counts))
        if sound.phone in sufferers
    ]


def _groups(counts: dict[str, Counts]) -> list[Cluster]:
    from wellheard.study.clusters import cluster_speakers  # SciPy is slow to import.

    known = {
        learner: own
        for learner, own in counts.items()
        if confusions(own).sum() >= FEWEST_ERRORS_TO_GROUP
    }
    groups = cluster_speakers(known)
    return groups if len(groups) > 1 else []
