"""A study's results as CSV files."""

from collections.abc import Iterable, Sequence

from wellheard.report import FrozenModel
from wellheard.spreadsheet import write_table
from wellheard.study.inputs import Recording
from wellheard.study.results import Study

TOTALS = ("source", "recordings", "word_error_rate", "phone_error_rate")
PHONE_COLUMNS = (
    *("group", "phone", "source", "count", "recognised_count", "recognition_rate"),
    *("substitute", "substitute_count", "substitution_rate", "deletion_rate"),
)
INTERVAL_COLUMNS = ("recognition_low", "recognition_high", "substitution_low", "substitution_high")
SPEAKER_COLUMNS = ("speaker", "group", *TOTALS, "cluster")
CONFUSION_COLUMNS = ("expected", "heard", "count", "rate", "others_rate")
COMPARISON_COLUMNS = (
    *("group", "phone", "source", "count", "recognition_rate"),
    *("human_count", "human_recognition_rate", "verdict"),
)


def study_tables(study: Study) -> dict[str, bytes]:
    """By file name."""
    phones = (
        [*_cells(row, PHONE_COLUMNS), *row.recognition_interval, *row.substitution_interval]
        for row in study.phones
    )
    speakers = (
        [*_cells(row, SPEAKER_COLUMNS), *(row.position or (None, None))] for row in study.speakers
    )
    confusions = (
        [row.speaker, row.group, row.source, expected, heard, count]
        for row in study.speakers
        for expected, columns in row.matrix.items()
        for heard, count in columns.items()
    )
    clusters = (
        [clustering.source, cluster.number, *_cells(confusion, CONFUSION_COLUMNS, blank="sil")]
        for clustering in study.clusterings
        for cluster in clustering.clusters
        for confusion in cluster.confusions
    )
    prompts = ([row.group, row.text, " ".join(row.phones)] for row in study.prompts)
    return {
        "phones.csv": write_table((*PHONE_COLUMNS, *INTERVAL_COLUMNS), phones),
        "groups.csv": _table(study.groups, ("group", "speakers", *TOTALS)),
        "speakers.csv": write_table((*SPEAKER_COLUMNS, "map_x", "map_y"), speakers),
        "confusions.csv": write_table(
            ("speaker", "group", "source", "expected", "heard", "count"), confusions
        ),
        "clusters.csv": write_table(("source", "cluster", *CONFUSION_COLUMNS), clusters),
        "comparisons.csv": _table(study.comparisons, COMPARISON_COLUMNS),
        "suggested-prompts.csv": write_table(("group", "text", "phones"), prompts),
    }


def transcripts_table(recordings: Iterable[Recording], first_languages: dict[str, str]) -> bytes:
    """A recordings file for the next study, which then need not run the recogniser."""
    rows = (
        [
            str(recording.path.resolve()),
            recording.speaker,
            first_languages.get(recording.speaker),
            recording.utterance,
            recording.text,
            recording.heard,
        ]
        for recording in recordings
    )
    return write_table(("path", "speaker", "first_language", "utterance", "text", "heard"), rows)


def _table(rows: Iterable[FrozenModel], columns: Sequence[str]) -> bytes:
    return write_table(columns, (_cells(row, columns) for row in rows))


def _cells(row: FrozenModel, columns: Sequence[str], blank: str = "") -> list[object]:
    values = (getattr(row, column) for column in columns)
    return [blank if value is None else value for value in values]
