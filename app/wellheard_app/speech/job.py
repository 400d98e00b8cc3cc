"""The job in which a worker says a text, and the clearing of what such jobs leave."""

from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wellheard.audio.encoding import to_mp3
from wellheard.report import Accent
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.database import upsert
from wellheard_app.queue.jobs import Finished, JobContext
from wellheard_app.tables import Job, Speech, now

if TYPE_CHECKING:
    from wellheard.networks.voice import Voice

SPEECH = "speech"
# About 100 MB of sentences.
MOST_CACHED = 5000
CACHED_FOR = timedelta(days=30)
# Long enough for those who wait to learn why a job failed.
JOBS_KEPT_FOR = timedelta(minutes=1)


def run_speech(job: JobContext) -> Finished:
    voice = _voice(job.params["accent"], job.settings.voice_model)
    mp3 = to_mp3(voice.say(job.params["text"], job.params["speed"]), voice.sample_rate)
    lock_writes(job.session)
    saved = upsert(job.session, Speech).values(hash=job.job_id, mp3=mp3)
    job.session.execute(saved.on_conflict_do_nothing())
    return Finished({})


def forget_old_speech(session: Session) -> None:
    """A caller can type anything, so neither the text nor its sound is kept for long."""
    session.execute(delete(Job).where(Job.kind == SPEECH, Job.finished_at < now() - JOBS_KEPT_FOR))
    surplus = select(Speech.hash).order_by(Speech.created_at.desc()).offset(MOST_CACHED)
    is_old = Speech.created_at < now() - CACHED_FOR
    session.execute(delete(Speech).where(is_old | Speech.hash.in_(surplus)))


@cache
def _voice(accent: Accent, voices: str | None) -> Voice:
    from wellheard.networks.voice import Voice

    return Voice(accent, voices)
