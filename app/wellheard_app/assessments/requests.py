"""A stored recording as the library takes it. Only workers import this."""

from typing import TYPE_CHECKING

from wellheard_app.platform.audio import AudioStore
from wellheard_app.tables import Assessment

if TYPE_CHECKING:
    from wellheard.pipeline.assessor import Request


def request_for(
    assessment: Assessment, audio: AudioStore, *, measures_only: bool = False
) -> Request:
    from wellheard.pipeline.assessor import Request

    with audio.open(assessment.id) as file:
        return Request(
            audio=file.read(),
            text=assessment.text,
            choices=assessment.choices,
            accent=assessment.accent or "american",
            listener=assessment.listener and not measures_only,
            prompt=None if measures_only else assessment.prompt,
        )
