"""Takes a recording in and waits for its result. Every protocol that accepts audio calls this."""

import os
from typing import BinaryIO

from anyio import CapacityLimiter, to_thread

from wellheard.audio import decoding
from wellheard_app.access.caller import Caller
from wellheard_app.assessments import uploads
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.assessments.uploads import Upload
from wellheard_app.assessments.waiting import WaitingRoom
from wellheard_app.platform.store import Store
from wellheard_app.queue.doorbell import Doorbell
from wellheard_app.queue.tickets import prioritise
from wellheard_app.tables import Assessment

LARGE_UPLOAD_BYTES = 1 << 20


class Intake:
    def __init__(self, store: Store, doorbell: Doorbell, waiting_room: WaitingRoom) -> None:
        self._store, self._doorbell, self._waiting_room = store, doorbell, waiting_room
        # Large files take turns among themselves, so that they cannot occupy every thread.
        self._small, self._large = CapacityLimiter(6), CapacityLimiter(2)

    async def submit(
        self,
        caller: Caller,
        upload: Upload,
        audio: BinaryIO,
        *,
        waiting: bool,
        idempotency_key: str | None = None,
    ) -> Assessment:
        """Checks, stores and queues a recording. `waiting` puts it ahead of the caller's others."""

        def check_and_store() -> Assessment:
            upload.check()
            audio.seek(0)
            duration_s = decoding.check(audio)
            return uploads.submit(
                self._store, caller, upload, audio, duration_s, waiting, idempotency_key
            )

        limiter = self._large if audio.seek(0, os.SEEK_END) > LARGE_UPLOAD_BYTES else self._small
        assessment = await to_thread.run_sync(check_and_store, limiter=limiter)
        self._doorbell.ring()
        return assessment

    async def wait(self, caller: Caller, assessment: Assessment, seconds: float) -> Assessment:
        """The assessment, once it has ended or the time is up."""
        if assessment.finished_at or not seconds:
            return assessment
        await self._waiting_room.wait(assessment.id, seconds)
        return await to_thread.run_sync(self._load, caller, assessment.id, False)

    async def get(self, caller: Caller, assessment_id: str, wait_s: float) -> Assessment:
        assessment = await to_thread.run_sync(self._load, caller, assessment_id, wait_s > 0)
        return await self.wait(caller, assessment, wait_s)

    def _load(self, caller: Caller, assessment_id: str, is_awaited: bool) -> Assessment:
        with self._store.transaction() as session:
            assessment = find_assessment(session, caller, assessment_id, with_report=True)
            if is_awaited and assessment.state == "queued":
                prioritise(session, assessment_id)
            return assessment
