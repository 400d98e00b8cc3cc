"""Answers a request for speech from the cache, or else queues a job and waits for it."""

from anyio import CapacityLimiter, move_on_after, sleep, to_thread
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from wellheard.errors import TextError
from wellheard.text.words import read_text
from wellheard_app.access.caller import Caller
from wellheard_app.access.credentials import hash_secret
from wellheard_app.classes.service import usual_accent
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import OverLimitError, UnavailableError
from wellheard_app.platform.store import Store
from wellheard_app.queue.doorbell import Doorbell
from wellheard_app.queue.tickets import LONG_SECONDS, SPEAKING, add_ticket, check_room
from wellheard_app.speech.job import SPEECH
from wellheard_app.speech.schemas import SpeechRequest
from wellheard_app.tables import Document, Job, Speech, Ticket

# Raise this when a voice or its symbols change, so that the cache's old sound is not served.
VOICE_VERSION = 1
# About a minute of speech. A text of numbers is far longer when said than when written.
MAX_PHONES = 800
MAX_QUEUED_A_CALLER = 10
PHONES_A_SECOND = 12
WAIT_S = 20
LOOK_EVERY_S = 0.04

# Working out the sounds of unknown words is slow, and must not take every thread.
_readers = CapacityLimiter(2)


async def speak(store: Store, doorbell: Doorbell, caller: Caller, wanted: SpeechRequest) -> bytes:
    """An MP3."""
    accent = wanted.accent or await to_thread.run_sync(usual_accent, store, caller)
    params = {"text": wanted.text.strip(), "accent": accent, "speed": round(wanted.speed, 2)}
    name = hash_secret(repr((VOICE_VERSION, store.settings.voice_model, params)))
    if mp3 := await to_thread.run_sync(store.read, lambda db: _cached(db, name)):
        return mp3
    await to_thread.run_sync(_queue, store, caller, name, params, limiter=_readers)
    doorbell.ring()
    with move_on_after(WAIT_S):
        while not (mp3 := await to_thread.run_sync(store.read, lambda db: _outcome(db, name))):
            await sleep(LOOK_EVERY_S)
        return mp3
    detail = "The voice is not ready yet. Its first use downloads it. Ask again soon."
    raise UnavailableError("voice_not_ready", detail, 5)


def _cached(session: Session, name: str) -> bytes | None:
    return session.scalar(select(Speech.mp3).where(Speech.hash == name))


def _outcome(session: Session, name: str) -> bytes | None:
    if error := session.scalar(select(Job.error).where(Job.id == name)):
        raise UnavailableError(error["code"], error["message"], 30)
    return _cached(session, name)


def _queue(store: Store, caller: Caller, name: str, params: Document) -> None:
    """A job is named for what it says, so a class that asks for one sentence at once shares it."""
    phones = sum(len(word.pronunciations[0]) for word in read_text(params["text"]))
    if phones > MAX_PHONES:
        detail = f"The text has {phones:,} sounds when it is said, and the limit is {MAX_PHONES}."
        raise TextError("text_too_long", detail)
    lane = SPEAKING + caller.quota_key
    with store.transaction() as session:
        lock_writes(session)
        session.execute(delete(Job).where(Job.id == name, Job.finished_at.is_not(None)))
        if session.get(Job, name) or _cached(session, name):
            return
        check_room(session, caller.quota_key, store.settings.max_queue)
        ahead = session.scalars(select(func.count()).where(Ticket.lane == lane)).one()
        if ahead >= MAX_QUEUED_A_CALLER:
            detail = f"You already have {ahead} texts waiting to be said."
            raise OverLimitError("too_many_queued", detail, 5)
        job = Job(id=name, kind=SPEECH, params=params)
        session.add(job)
        session.flush()
        add_ticket(session, job, lane, min(phones / PHONES_A_SECOND, LONG_SECONDS))
