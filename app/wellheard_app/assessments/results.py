"""Gives an assessment its one result, and keeps its sound counts so that sums read no report."""

from sqlalchemy.orm import Session

from wellheard.confusions.counts import Source, Tally, tally_listener, tally_report
from wellheard.errors import WellheardError
from wellheard.report import Report
from wellheard_app.assessments.attempts import mark_attempt
from wellheard_app.platform.changes import mark_learner, next_change
from wellheard_app.queue.tickets import take
from wellheard_app.tables import Assessment, SoundCounts, Ticket, now


def finish(session: Session, ticket: Ticket, outcome: Report | WellheardError) -> bool:
    """Saves the result. False if there is one already, or the assessment has been deleted."""
    change = next_change(session)
    if not take(session, ticket):
        return False
    assessment = session.get_one(Assessment, ticket.assessment_id)
    assessment.change = change
    assessment.finished_at = now()
    if isinstance(outcome, WellheardError):
        assessment.state = "failed"
        assessment.error = {"code": outcome.code, "message": outcome.message}
    else:
        assessment.state = "done"
        assessment.report = outcome.model_dump(mode="json")
        assessment.score = outcome.comprehensibility.score if outcome.comprehensibility else None
        assessment.unscorable = outcome.reason
        assessment.measures = outcome.measures or None
        assessment.extractor = outcome.extractor
        save_report_counts(session, assessment.id, outcome)
        mark_attempt(session, assessment.id, outcome)
    mark_learner(session, assessment.learner_id, change)
    return True


def save_report_counts(session: Session, assessment_id: str, report: Report) -> None:
    # An error in a word that was never meant says nothing about the learner's sounds.
    is_no_option = report.choice and report.choice.heard is None
    if report.status != "scored" or report.words_guessed or is_no_option:
        return
    session.add(counts_row(assessment_id, "wellheard", tally_report(report)))
    if listener := report.listener:
        session.add(counts_row(assessment_id, "asr", tally_listener(listener), listener.model))


def counts_row(
    assessment_id: str, source: Source, tally: Tally, model: str | None = None
) -> SoundCounts:
    return SoundCounts(
        assessment_id=assessment_id,
        source=source,
        cells=tally.cells,
        word_count=tally.word_count,
        word_errors=tally.word_errors,
        model=model,
    )
