"""Which sounds a learner or a class confuses."""

from collections import defaultdict

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from wellheard.confusions.counts import LABELS, UNNAMED, Counts, Tally, confusions
from wellheard.confusions.rates import weak_sounds
from wellheard.report import Accent
from wellheard.study.results import Cluster
from wellheard.text.ipa import phone_ipa
from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import recorded_for, visible_assessments
from wellheard_app.assessments.listing import recorded
from wellheard_app.classes.learners import find_learner
from wellheard_app.classes.service import find_class, member_ids
from wellheard_app.progress.schemas import ClassSounds, LearnerSounds, SharedProblem, SoundsQuery
from wellheard_app.tables import Assessment, SoundCounts

# With fewer, a learner's place among the groups would be chance.
FEWEST_ERRORS_TO_GROUP = 5
FEWEST_TO_SHARE = 2
SHARED_PROBLEMS = 5


def learner_sounds(
    session: Session, caller: Caller, learner_id: str, wanted: SoundsQuery, default_accent: Accent
) -> LearnerSounds:
    find_learner(session, caller, learner_id)
    theirs = Assessment.learner_id == learner_id, visible_assessments(caller)
    tallies = _tallies(session, wanted, *theirs).get(learner_id, [])
    total = Tally.total(tallies)
    counts = total.counts
    latest = select(Assessment.accent).where(*theirs).order_by(Assessment.recorded_at.desc())
    accent = wanted.accent or session.scalar(latest.limit(1)) or default_accent
    return LearnerSounds(
        learner=learner_id,
        source=wanted.source,
        recordings=len(tallies),
        word_error_rate=total.word_error_rate,
        phones=list(LABELS),
        ipa=[label and phone_ipa(label, accent) for label in LABELS],
        matrix=counts[:, :UNNAMED].tolist(),
        unnamed=counts[:, UNNAMED].tolist(),
        weakest=weak_sounds(total, accent),
    )


def class_sounds(
    session: Session, caller: Caller, class_id: str, wanted: SoundsQuery, default_accent: Accent
) -> ClassSounds:
    class_accent = find_class(session, caller, class_id).accent
    by_members = Assessment.learner_id.in_(member_ids(class_id))
    tallies = _tallies(session, wanted, recorded_for([class_id]), by_members)
    totals = {learner: Tally.total(own) for learner, own in sorted(tallies.items())}
    return ClassSounds(
        class_id=class_id,
        source=wanted.source,
        recordings=sum(map(len, tallies.values())),
        weakest=_shared_problems(totals, wanted.accent or class_accent or default_accent),
        groups=_groups({learner: own.counts for learner, own in totals.items()}),
    )


def _tallies(
    session: Session, wanted: SoundsQuery, *conditions: ColumnElement[bool]
) -> dict[str, list[Tally]]:
    """By learner, a tally for each assessment that is wanted and meets the conditions."""
    columns = SoundCounts.cells, SoundCounts.word_count, SoundCounts.word_errors
    query = (
        select(Assessment.learner_id, *columns)
        .join_from(Assessment, SoundCounts)
        .where(SoundCounts.source == wanted.source, *conditions)
        .where(*recorded(wanted.exercise, wanted.recorded_after, wanted.recorded_before))
    )
    tallies = defaultdict(list)
    for learner, cells, word_count, word_errors in session.execute(query):
        tallies[str(learner)].append(Tally(cells, word_count, word_errors))
    return tallies


def _shared_problems(totals: dict[str, Tally], accent: Accent) -> list[SharedProblem]:
    """The class's weak sounds that are also among the weakest of several of its learners."""
    own_weakest = [
        (learner, sound) for learner, own in totals.items() for sound in weak_sounds(own, accent)
    ]
    sufferers: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for learner, sound in sorted(own_weakest, key=lambda pair: pair[1].recognition_interval[1]):
        sufferers[sound.phone][learner] = sound.habit
    shared = [
        SharedProblem(
            **dict(sound),
            learners=list(learners),
            habitual_learners=[learner for learner, is_habit in learners.items() if is_habit],
        )
        for sound in weak_sounds(Tally.total(totals.values()), accent, len(LABELS))
        if len(learners := sufferers[sound.phone]) >= FEWEST_TO_SHARE
    ]
    return shared[:SHARED_PROBLEMS]


def _groups(counts: dict[str, Counts]) -> list[Cluster]:
    from wellheard.study.clusters import cluster_speakers  # SciPy is slow to import.

    known = {
        learner: own
        for learner, own in counts.items()
        if confusions(own).sum() >= FEWEST_ERRORS_TO_GROUP
    }
    groups = cluster_speakers(known)
    return groups if len(groups) > 1 else []
