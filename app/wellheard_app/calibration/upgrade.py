"""Takes a school from one extractor to the next with no jump in its scores.

A regression fits only the measures of one extractor. When a worker starts with a new one, every
stored score is kept as it was shown, and an interim regression scores new recordings on the
school's scale. Once the audio has been measured again, the school's model is refitted and the
kept scores are dropped, but for those of recordings that could not be measured.
"""

import logging
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from wellheard.calibration import retrain as fitting
from wellheard.calibration.linear import with_measures_of
from wellheard.calibration.ratings import RatedRecording, RatedSet
from wellheard.calibration.shrinkage import fit_by_shrinkage
from wellheard.errors import ModelError
from wellheard.scoring.regression import Regression
from wellheard_app.calibration import models
from wellheard_app.calibration.measuring import first_seconds, measure_again
from wellheard_app.calibration.models import (
    REMEASURING,
    RETRAINING,
    current_default,
    live_regression,
)
from wellheard_app.calibration.rated import rated_recordings, stale
from wellheard_app.calibration.retraining import save_retrained
from wellheard_app.calibration.schemas import RetrainingRequest
from wellheard_app.calibration.scores import MEASURED, Measured, shown_scores
from wellheard_app.platform.changes import lock_writes, next_change
from wellheard_app.platform.database import upsert
from wellheard_app.platform.store import Store
from wellheard_app.queue.jobs import create_job
from wellheard_app.queue.tickets import LONG_SECONDS
from wellheard_app.tables import Activation, Assessment, Extractor, Job, KeptScore, Learner, Rating

if TYPE_CHECKING:
    from wellheard import Assessor

KEEP_BATCH = 2000
# What is measured before the worker takes any upload, to set the interim regression's scale.
SAMPLE_RECORDINGS = 32
SAMPLE_SECONDS = 300
# Points by which a refitted model's mean score may differ from the old one's.
MAX_SHIFT = 0.4

log = logging.getLogger(__name__)


def adopt_extractor(store: Store, assessor: Assessor) -> None:
    """Records how this worker measures, and starts an upgrade if that is new."""
    default = assessor.regression
    with store.session() as session:
        if is_new := _is_new(session, default.extractor):
            _keep_scores(session, default.extractor)
        if (
            is_new
            or current_default(session) != default
            or session.scalar(select(Extractor.upgrading))
        ):
            _record(session, default, is_new)
            session.commit()
        if is_new and session.scalar(select(Extractor.interim_regression)):
            try:
                _fit_interim(session, store, assessor)
            except Exception:
                log.exception("Could not check the school's scale on a sample of recordings")


def finish_upgrade(session: Session) -> str | None:
    """Switches to the new measures, and says what became of the school's model."""
    default, interim = (
        current_default(session),
        session.scalar(select(Extractor.interim_regression)),
    )
    refit = _refit(session, interim["name"], default) if interim else None
    change = next_change(session)
    message = None
    # An admin may have chosen another model in the meantime.
    if interim and session.scalar(select(Extractor.interim_regression)):
        if refit:
            name = save_retrained(session, *refit)
            message = f"{interim['name']} was refitted to its ratings as {name}, which is now live."
        else:
            carried = Regression.model_validate(
                interim | {"fitted_on": f"The scale of {interim['name']}"}
            )
            name = models.save_model(session, carried, [], None)
            message = f"{interim['name']} could not be refitted, so {name} carries its scale on."
        models.activate(session, name)
    current = select(Assessment.id).where(Assessment.extractor == default.extractor)
    session.connection().execute(delete(KeptScore).where(KeptScore.assessment_id.in_(current)))
    session.execute(update(Extractor).values(upgrading=False))
    session.execute(update(Learner).values(change=change))
    return message


def _is_new(session: Session, extractor: str) -> bool:
    """Also if a worker with other settings has measured recordings since the last upgrade."""
    recorded = session.scalar(select(Extractor.default_regression))
    if not recorded or {recorded["extractor"], live_regression(session).extractor} != {extractor}:
        return True
    is_kept = exists().where(KeptScore.assessment_id == Assessment.id)
    return bool(session.scalar(select(exists().where(stale(session), ~is_kept))))


def _keep_scores(session: Session, new_extractor: str) -> None:
    """Commits a batch at a time, so that other writers never wait long."""
    outgoing = select(*MEASURED).where(
        Assessment.score.is_not(None), Assessment.extractor != new_extractor
    )
    last_id = ""
    while True:
        lock_writes(session)
        batch = outgoing.where(Assessment.id > last_id).order_by(Assessment.id).limit(KEEP_BATCH)
        if not (rows := [Measured(*row) for row in session.execute(batch)]):
            return
        scores = zip(rows, shown_scores(live_regression(session), rows), strict=True)
        kept = [{"assessment_id": row.id, "score": score} for row, score in scores]
        session.connection().execute(upsert(session, KeptScore).on_conflict_do_nothing(), kept)
        session.commit()
        last_id = rows[-1].id


def _record(session: Session, default: Regression, is_new: bool) -> None:
    session.execute(update(Learner).values(change=next_change(session)))
    live, school_model = live_regression(session), models.live_model(session)
    extractor = session.get(Extractor, 1) or Extractor(upgrading=False)
    extractor.default_regression = default.model_dump(mode="json")
    session.add(extractor)
    jobs = select(Job).filter_by(kind=REMEASURING, finished_at=None)
    if is_new:
        if live.extractor != default.extractor:
            # Earlier models cannot score the new measures, so no rollback may reach them.
            session.execute(delete(Activation))
            if school_model:
                session.add(Activation(model_version=school_model.version))
                interim = with_measures_of(live, default).model_copy(
                    update={"extractor": default.extractor}
                )
                extractor.interim_regression = interim.model_dump(mode="json")
        extractor.upgrading = bool(
            extractor.interim_regression or session.scalar(select(KeptScore).limit(1))
        )
        for job in session.scalars(jobs).all():
            job.progress = None  # It was towards another extractor.
    if extractor.upgrading and not session.scalar(jobs):
        create_job(session, REMEASURING, {})


def _fit_interim(session: Session, store: Store, assessor: Assessor) -> None:
    """Fits the interim regression to the scores that a sample of recordings had."""
    candidates = select(Assessment, KeptScore.score).join(KeptScore).where(stale(session))
    # Ids are random, so this is a fair sample of the short recordings, and then of the long.
    shortest_first = candidates.order_by(Assessment.duration_s > LONG_SECONDS, Assessment.id)
    old_scores = dict(session.execute(shortest_first.limit(SAMPLE_RECORDINGS)).all())
    session.commit()
    reports = measure_again(store.audio, assessor, first_seconds(list(old_scores), SAMPLE_SECONDS))
    if not reports:
        return
    sample = [
        RatedRecording(each.id, report.measures, {"old": old_scores[each]})
        for each, report in reports.items()
    ]
    targets = np.array([old_scores[each] for each in reports])
    carried = live_regression(session)
    rated = RatedSet.of(sample, carried)
    # The old weights suit measures that hardly moved, and the new default's suit the others.
    start = min(
        carried,
        assessor.regression,
        key=lambda model: np.var(model.predict(rated.measures) - targets),
    )
    offset = np.mean(targets - start.predict(rated.measures))
    fitted = fit_by_shrinkage(
        rated, targets, start.model_copy(update={"baseline": start.baseline + offset})
    )
    interim = carried.model_copy(update={"baseline": fitted.baseline, "terms": fitted.terms})
    lock_writes(session)
    still_in_use = update(Extractor).where(Extractor.interim_regression.is_not(None))
    session.execute(still_in_use.values(interim_regression=interim.model_dump(mode="json")))
    session.commit()


def _refit(
    session: Session, name: str, default: Regression
) -> tuple[fitting.Retrained, list[str]] | None:
    """Repeats the model's retraining. None if the ratings that are left cannot keep its scale."""
    jobs = session.scalars(select(Job).where(Job.kind == RETRAINING, Job.result.is_not(None)))
    request = next(
        (job.params for job in jobs if job.result and job.result.get("model") == name), {}
    )
    wanted = RetrainingRequest.model_validate(request)
    recordings = rated_recordings(session, wanted)
    try:
        result = fitting.retrain(
            list(recordings.values()), fitting.Model(default), default, wanted.method
        )
    except ModelError:
        return None
    rated_kept = select(KeptScore.assessment_id, KeptScore.score).where(
        KeptScore.assessment_id.in_(select(Rating.assessment_id))
    )
    old = {each: score for each, score in session.execute(rated_kept) if each in recordings}
    new = result.model.regression.scores([recordings[each].measures for each in old])
    if old and abs(fmean(new) - fmean(old.values())) > MAX_SHIFT:
        return None
    return result, list(recordings)
