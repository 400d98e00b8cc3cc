"""The L2-ARCTIC corpus (Zhao et al., 2018) as it is downloaded.

Each speaker's folder holds `wav/NAME.wav`, `transcript/NAME.txt` and, for about 150 of the
sentences, `annotation/NAME.TextGrid`. As in the paper, only those are studied.
"""

import re
from pathlib import Path

import parselmouth
from parselmouth.praat import call

from wellheard.confusions.annotations import AnnotationError, read_step
from wellheard.confusions.counts import Tally
from wellheard.errors import WellheardError
from wellheard.study.inputs import Recording
from wellheard.study.observations import Observation, StudyData

SPEAKERS = {
    "Arabic": ("ABA", "SKA", "YBAA", "ZHAA"),
    "Hindi": ("ASI", "RRBI", "SVBI", "TNI"),
    "Korean": ("HJK", "HKK", "YDCK", "YKWK"),
    "Mandarin": ("BWC", "LXC", "NCC", "TXHC"),
    "Spanish": ("EBVS", "ERMS", "MBMPS", "NJS"),
    "Vietnamese": ("HQTV", "PNV", "THV", "TLV"),
}
FIRST_LANGUAGES = {name: language for language, names in SPEAKERS.items() for name in names}
# Stress digits, spaces, and slips of the keyboard such as "ER)" and "D_".
NOT_A_LABEL = re.compile(r"[^A-Za-z*,]")


def read_corpus(folder: Path, data: StudyData) -> tuple[list[Recording], list[str]]:
    """The annotated recordings and every prompt. The annotations are added to `data`."""
    grids = [
        grid
        for grid in sorted(folder.resolve().rglob("annotation/[!.]*.TextGrid"))
        if grid.parents[1].name != "suitcase_corpus"  # Unscripted, so it has no prompts.
    ]
    if not grids:
        raise WellheardError(
            "not_l2arctic", "It has no SPEAKER/annotation/*.TextGrid. Are the speakers unzipped?"
        )
    recordings = []
    for grid in grids:
        home, utterance = grid.parents[1], grid.stem
        if home.name in FIRST_LANGUAGES:
            data.set_first_language(home.name, FIRST_LANGUAGES[home.name])
        _add_annotation(grid, data)
        audio, prompt = home / "wav" / f"{utterance}.wav", home / "transcript" / f"{utterance}.txt"
        if audio.exists() and prompt.exists():
            recordings.append(Recording(audio, home.name, utterance, _read_prompt(prompt)))
    if lacking := len(grids) - len(recordings):
        data.notes.append(f"{lacking} annotated sentences lack their audio or transcript.")
    homes = sorted({grid.parents[1] for grid in grids})
    prompts = {file.stem: file for home in homes for file in home.glob("transcript/[!.]*.txt")}
    return recordings, [_read_prompt(file) for file in prompts.values()]


def _read_prompt(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace").strip()


def _add_annotation(grid: Path, data: StudyData) -> None:
    speaker = grid.parents[1].name
    name = f"{speaker}/annotation/{grid.name}"
    labels = _phone_labels(grid)
    if not labels:
        data.notes.append(f'{name} was left out: it has no readable "phones" tier.')
        return
    steps = []
    for label in labels:
        # "TH" is right, "TH,S,s" a substitution, "T,sil,d" a deletion and "sil,AH,a" an addition.
        canonical, *others = NOT_A_LABEL.sub("", label).split(",")
        try:
            steps.append(read_step(canonical, others[0] if others else canonical))
        except AnnotationError as error:
            data.notes.append(f"A label in {name} was left out: {error}")
    tally = Tally.of(step for step in steps if step)
    data.observations.append(Observation(speaker, grid.stem, "human", tally))


def _phone_labels(grid: Path) -> list[str]:
    """Praat itself reads them, as stricter readers refuse some of the corpus's timings."""
    try:
        # No line numbers, 3 decimals, with tier names, and no empty intervals.
        listing = call(parselmouth.read(str(grid)), "List", False, 3, True, False)
    except parselmouth.PraatError:
        return []
    rows = (line.split("\t") for line in listing.splitlines())
    return [row[2] for row in rows if len(row) >= 3 and row[1] == "phones"]
