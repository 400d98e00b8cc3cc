"""A study's tables: recordings, annotations and prompts."""

from dataclasses import dataclass
from pathlib import Path

from wellheard.confusions.annotations import AnnotationError, tally_annotation
from wellheard.spreadsheet import Row, RowError, SpreadsheetError, read_table
from wellheard.study.observations import Observation, StudyData


@dataclass(frozen=True)
class Recording:
    path: Path
    speaker: str
    utterance: str
    text: str
    heard: str = ""
    """The recogniser's transcript, once there is one."""


def read_recordings(file: Path, data: StudyData) -> list[Recording]:
    """Paths are relative to the file's folder. First languages are added to `data`."""
    columns = ("path", "speaker", "text"), ("first_language", "utterance", "heard")
    recordings = []
    for row in read_table(file.read_bytes(), *columns):
        path = file.parent / row.filled_name("path").replace("\\", "/")
        speaker, utterance = _speaker(row, data), row["utterance"] or path.stem
        recordings.append(
            Recording(path, speaker, utterance, row.filled_name("text"), row["heard"])
        )
    return recordings


def read_annotations(file: Path, data: StudyData) -> None:
    columns = ("speaker", "canonical", "perceived"), ("first_language", "utterance")
    for row in read_table(file.read_bytes(), *columns):
        try:
            tally = tally_annotation(row["canonical"], row["perceived"])
        except AnnotationError as error:
            raise RowError(row.line, error.message) from None
        speaker = _speaker(row, data)
        data.observations.append(Observation(speaker, row["utterance"], "human", tally))


def read_prompts(file: Path) -> list[str]:
    texts = [row["text"] for row in read_table(file.read_bytes(), ("text",)) if row["text"]]
    if not texts:
        raise SpreadsheetError("no_rows", "The column text has no prompts.")
    return texts


def _speaker(row: Row, data: StudyData) -> str:
    speaker = data.speaker_spellings.first(row.filled_name("speaker"))
    language = row.name("first_language")
    if language and not data.set_first_language(speaker, language):
        raise RowError(
            row.line,
            f"The first language of {speaker} is {language} here, "
            f"but {data.group_of(speaker)} elsewhere.",
        )
    return speaker
