"""Wrong sounds, in two corpora that nothing was fitted to: L2-ARCTIC's learners against its
annotators, and the Speech Accent Archive's natives, against their text and an altered one.

    python -m benchmarks.unseen_speakers CORPORA [--weights FOLDER] [--design]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from wellheard import Assessor, Report
from wellheard.bundle import SHIPPED_WEIGHTS
from wellheard.spreadsheet import read_table
from wellheard.study.inputs import Recording, read_recordings
from wellheard.study.observations import StudyData

# Designs were compared on these learners, and on every other native. Figures are for the rest.
DESIGN_LEARNERS = {"ASI", "BWC", "EBVS", "MBMPS", "HJK", "HQTV", "NCC"}
# The labels merge these pairs.
MERGED = {"SH": "ZH", "AO": "AA", "AH": "AX"}
NOT_PHONES = {"SIL", "SP"}
FEWEST_CHANCES = 10
SOUND_ADVICE = {"sound", "word_endings", "extra_sounds"}
# Words of the natives' paragraph, and what a text that is one sound off has in their place.
ONE_SOUND_OFF = {
    "wrong vowel": {"call": "cool", "peas": "pays", "big": "bag", "red": "rid", "meet": "mitt"},
    "wrong consonant": {"thick": "sick", "blue": "brew", "toy": "coy", "bags": "backs"},
    "added consonant": {"snake": "sake", "slabs": "labs", "frog": "fog", "train": "rain"},
}


class Verdict(NamedTuple):
    speaker: str
    phone: str
    severity: str | None
    """Of Wellheard's flag."""
    marked: str | None
    """What the annotator heard, if it was not the phone."""


def recordings(file: Path) -> list[Recording]:
    return read_recordings(file, StudyData())


def verdicts(speaker: str, report: Report, canonical: str, perceived: str) -> list[Verdict]:
    labels = zip(canonical.upper().split(), perceived.upper().split(), strict=True)
    theirs = [(meant, heard) for meant, heard in labels if meant not in NOT_PHONES]
    ours = [phone for word in report.words for phone in word.phones if phone.error != "inserted"]
    names = [MERGED.get(phone.phone, phone.phone) for phone in ours]
    found = []
    # The two sides may have chosen different pronunciations of a word.
    for step in Levenshtein.opcodes(names, [meant for meant, _ in theirs]):
        flags = [phone.severity for phone in ours[step.src_start : step.src_end]]
        marks = theirs[step.dest_start : step.dest_end] or [("", "")] * len(flags)
        found += [
            Verdict(speaker, meant, flag, None if heard == meant else heard)
            for flag, (meant, heard) in zip(flags or [None] * len(marks), marks, strict=True)
        ]
    return found


def print_agreement(name: str, found: list[Verdict]) -> None:
    flagged, serious, marked = np.array(
        [(bool(each.severity), each.severity == "serious", bool(each.marked)) for each in found]
    ).T
    precision, recall = marked[flagged].mean(), flagged[marked].mean()
    by_sound = defaultdict(list)
    for each in found:
        by_sound[each.speaker, each.phone].append((bool(each.severity), bool(each.marked)))
    rates = [np.mean(own, axis=0) for own in by_sound.values() if len(own) >= FEWEST_CHANCES]
    tense = [bool(each.severity) for each in found if (each.phone, each.marked) == ("IH", "IY")]
    print(
        f"{name}, {len(found)} phones: precision {precision:.3f}, recall {recall:.3f}, "
        f"F1 {2 * precision * recall / (precision + recall):.3f}; "
        f"{serious.sum()} serious, precision {marked[serious].mean():.3f}; "
        f"r of each learner's rate for each sound {np.corrcoef(np.transpose(rates))[0, 1]:.3f}; "
        f"IY for IH found {np.mean(tense):.0%}"
    )


def wrong_phones(assessor: Assessor, folder: Path, design: bool) -> None:
    columns = ("speaker", "first_language", "utterance", "canonical", "perceived")
    table = read_table((folder / "annotations.csv").read_bytes(), columns)
    labels = {(row["speaker"], row["utterance"]): row for row in table}
    found, spanish, refused = [], [], 0
    for each in recordings(folder / "recordings.csv"):
        if (each.speaker in DESIGN_LEARNERS) == design:
            report, row = (
                assessor.assess(each.path, each.text),
                labels[each.speaker, each.utterance],
            )
            own = verdicts(each.speaker, report, row["canonical"], row["perceived"])
            found += own
            spanish += own if row["first_language"] == "Spanish" else []
            refused += report.status != "scored"
    print_agreement(f"L2-ARCTIC ({refused} refused)", found)
    print_agreement("Its Spanish speakers", spanish)


def natives(assessor: Assessor, name: str, chosen: list[Recording]) -> None:
    for mode, scripted in (("with the text", True), ("without", False)):
        reports = [assessor.assess(each.path, each.text if scripted else None) for each in chosen]
        scores = [report.comprehensibility.score for report in reports]
        phones = [phone for report in reports for word in report.words for phone in word.phones]
        advised = sum(any(one.code in SOUND_ADVICE for one in report.advice) for report in reports)
        print(
            f"{len(reports)} natives {name}, {mode}: median {np.median(scores):.2f}, lowest "
            f"{min(scores):.2f}, {np.mean([bool(phone.error) for phone in phones]):.1%} of phones "
            f"flagged, {advised} given advice on sounds"
        )


def one_sound_off(assessor: Assessor, chosen: list[Recording]) -> None:
    for kind, changes in ONE_SOUND_OFF.items():
        found = []
        for each in chosen:
            text = each.text
            for said, written in changes.items():
                text = text.replace(f" {said}", f" {written}")
            words = assessor.assess(each.path, text).words
            found += [
                any(phone.error for phone in word.phones)
                for word in words
                if word.text in changes.values()
            ]
        print(f"A text that is one sound off, {kind}: {np.mean(found):.0%} of {len(found)} found")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--weights", type=Path, default=SHIPPED_WEIGHTS)
    parser.add_argument("--design", action="store_true", help="use the other half of the speakers")
    options = parser.parse_args()
    assessor = Assessor(weights=options.weights)
    wrong_phones(assessor, options.corpora / "l2arctic", options.design)
    american, others = (
        recordings(options.corpora / "accent-archive" / file)[not options.design :: 2]
        for file in ("recordings.csv", "outside-america.csv")
    )
    natives(assessor, "from the US", american)
    natives(assessor, "from elsewhere", others)
    one_sound_off(assessor, american)


if __name__ == "__main__":
    main()
