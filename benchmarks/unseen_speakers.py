"""The shipped weights on two corpora that nothing was fitted to: wrong phones found in L2-ARCTIC,
and the scores of the Speech Accent Archive's natives.

    python -m benchmarks.unseen_speakers CORPORA [--reports FILE]
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from wellheard import Assessor, Report
from wellheard.spreadsheet import read_table
from wellheard.study.inputs import Recording, read_recordings
from wellheard.study.observations import StudyData

# The labels merge these pairs.
MERGED = {"SH": "ZH", "AO": "AA", "AH": "AX"}
NOT_PHONES = {"SIL", "SP"}


def recordings(folder: Path) -> list[Recording]:
    return read_recordings(folder / "recordings.csv", StudyData())


def verdicts(report: Report, canonical: str, perceived: str) -> Counter[tuple[bool, bool]]:
    """Counts of (flagged by Wellheard, marked by the annotator) over the text's phones."""
    labels = zip(canonical.upper().split(), perceived.upper().split(), strict=True)
    theirs = [(meant, meant != heard) for meant, heard in labels if meant not in NOT_PHONES]
    ours = [
        (MERGED.get(phone.phone, phone.phone), phone.error is not None)
        for word in report.words
        for phone in word.phones
        if phone.error != "inserted"
    ]
    counts: Counter[tuple[bool, bool]] = Counter()
    # The two sides may have chosen different pronunciations of a word.
    for step in Levenshtein.opcodes([name for name, _ in ours], [name for name, _ in theirs]):
        flags = [flag for _, flag in ours[step.src_start : step.src_end]]
        marks = [mark for _, mark in theirs[step.dest_start : step.dest_end]]
        counts.update(
            zip(flags or [False] * len(marks), marks or [False] * len(flags), strict=True)
        )
    return counts


def wrong_phones(assessor: Assessor, folder: Path) -> list[Report]:
    columns = ("speaker", "utterance", "canonical", "perceived")
    table = read_table((folder / "annotations.csv").read_bytes(), columns)
    labels = {(row["speaker"], row["utterance"]): row for row in table}
    reports, counts = [], Counter[tuple[bool, bool]]()
    for recording in recordings(folder):
        reports.append(assessor.assess(recording.path, recording.text))
        row = labels[recording.speaker, recording.utterance]
        counts += verdicts(reports[-1], row["canonical"], row["perceived"])
    found = counts[True, True]
    precision, recall = found / (found + counts[True, False]), found / (found + counts[False, True])
    refused = sum(report.status != "scored" for report in reports)
    print(
        f"L2-ARCTIC, {len(reports)} recordings ({refused} refused), {counts.total()} phones: "
        f"precision {precision:.3f}, recall {recall:.3f}, "
        f"F1 {2 * precision * recall / (precision + recall):.3f}"
    )
    return reports


def natives(assessor: Assessor, folder: Path) -> None:
    for name, scripted in (("with the text", True), ("without", False)):
        reports = [
            assessor.assess(each.path, each.text if scripted else None)
            for each in recordings(folder)
        ]
        scores = [report.comprehensibility.score for report in reports]
        phones = [phone for report in reports for word in report.words for phone in word.phones]
        print(
            f"{len(reports)} natives, {name}: median {np.median(scores):.2f}, lowest "
            f"{min(scores):.2f}, {np.mean([bool(phone.error) for phone in phones]):.1%} flagged"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--reports", type=Path, help="keep L2-ARCTIC's reports, one a line")
    options = parser.parse_args()
    assessor = Assessor()
    reports = wrong_phones(assessor, options.corpora / "l2arctic")
    if options.reports:
        options.reports.write_text("".join(f"{each.model_dump_json()}\n" for each in reports))
    natives(assessor, options.corpora / "accent-archive")


if __name__ == "__main__":
    main()
