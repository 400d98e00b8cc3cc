"""Removes audio that has outlived its time or its row, and rows that have expired.

Rows and audio cannot go in one transaction. So the transaction notes the audio as loose, and
the note stays until the audio has really gone.
"""

import logging
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import batched

from sqlalchemy import ColumnElement, delete, func, insert, literal, select, update
from sqlalchemy.orm import Session

from wellheard_app.assessments.playback import forget_playbacks
from wellheard_app.platform.changes import lock_writes, mark_assessments
from wellheard_app.platform.database import empty_write_ahead_log, insert_new
from wellheard_app.platform.store import Store
from wellheard_app.speech.job import forget_old_speech
from wellheard_app.tables import Assessment, Heartbeat, Key, LooseAudio, Token, UtcTime, now

BATCH = 500
# Time in which to notice that the wrong backup was restored.
ORPHANS_KEPT = timedelta(days=1)
# More orphans than this, and than recordings, mean that the audio is another database's.
MAX_PLAUSIBLE_ORPHANS = 100

log = logging.getLogger(__name__)


def remove_expired(store: Store) -> None:
    """Applies the retention period, and clears what has expired or was left by a crash."""
    if store.settings.audio_retention_days is not None:
        while _expire_audio(store, timedelta(days=store.settings.audio_retention_days)):
            remove_loose_audio(store)
    remove_loose_audio(store)
    with store.transaction() as session:
        session.execute(delete(Token).where(Token.expires_at < now()))
        session.execute(delete(Heartbeat).where(Heartbeat.alive_until < now()))
        forget_old_speech(session)
    forget_playbacks()
    empty_write_ahead_log(store.engine)
    with suppress(OSError):
        store.keep_reserve()


def find_orphaned_audio(store: Store) -> None:
    """Notes as loose the audio that no row names, as after the database alone is restored."""
    ours = (each for each in store.audio.listing() if re.fullmatch(r"[0-9a-f]{24}", each[0]))
    orphans: dict[str, datetime] = {}
    owned = 0
    with store.session() as session:
        # Audio that is older than the database's first key cannot have been sent to it.
        began = session.scalar(select(func.min(Key.created_at))) or now()
        for batch in batched((each for each in ours if each[1] >= began), BATCH, strict=False):
            stored_at = dict(batch)
            named = _named(session, stored_at)
            owned += len(named)
            orphans |= {name: time for name, time in batch if name not in named}
        if len(orphans) > max(MAX_PLAUSIBLE_ORPHANS, owned):
            log.warning("Most of the audio is not this database's, and is left alone")
            return
        for name, time in orphans.items():
            insert_new(
                session, LooseAudio, name=name, remove_at=time + ORPHANS_KEPT, is_orphan=True
            )
        session.commit()


def _named(session: Session, names: Collection[str]) -> set[str]:
    """In one query, since an upload exchanges its note for its row in one transaction."""
    kept = select(Assessment.id).where(Assessment.id.in_(names), Assessment.audio_kept)
    loose = select(LooseAudio.name).where(LooseAudio.name.in_(names))
    return set(session.scalars(kept.union(loose)))


def mark_audio_loose(session: Session, which: ColumnElement[bool]) -> None:
    kept = select(Assessment.id, literal(now(), UtcTime)).where(which, Assessment.audio_kept)
    session.execute(insert(LooseAudio).from_select(["name", "remove_at"], kept))


def _expire_audio(store: Store, retention: timedelta) -> bool:
    old = select(Assessment.id).where(
        Assessment.audio_kept == True,  # noqa: E712 (SQLite uses the index only for an equality)
        Assessment.created_at < now() - retention,
        Assessment.finished_at.is_not(None),
    )
    with store.transaction() as session:
        if not (ids := session.scalars(old.limit(BATCH)).all()):
            return False
        lock_writes(session)
        mark_assessments(session, Assessment.id.in_(ids))
        mark_audio_loose(session, Assessment.id.in_(ids))
        session.execute(update(Assessment).where(Assessment.id.in_(ids)).values(audio_kept=False))
    return True


def remove_loose_audio(store: Store) -> None:
    due = select(LooseAudio.name).where(LooseAudio.remove_at <= now()).order_by(LooseAudio.name)
    for names in batched(
        store.read(lambda session: session.scalars(due).all()), BATCH, strict=False
    ):
        removed = []
        for name in names:
            with suppress(PermissionError):  # Its note stays, and must not hold up the others.
                store.audio.remove(name)
                removed.append(name)
        with store.transaction() as session:
            session.execute(delete(LooseAudio).where(LooseAudio.name.in_(removed)))
