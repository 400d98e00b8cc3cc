"""People's phone labels, in the notation of the L2-ARCTIC corpus."""

import re

from wellheard.confusions.counts import EMPTY, UNNAMED, Tally
from wellheard.errors import WellheardError
from wellheard.text.phones import PHONE_INDEX

LABEL = re.compile(r"([A-Z]*)[012]?(\*?)")
INDEX = {
    **PHONE_INDEX,
    "AX": PHONE_INDEX["AH"],
    "IX": PHONE_INDEX["IH"],
    "AXR": PHONE_INDEX["ER"],
    "ERR": UNNAMED,
    **dict.fromkeys(("SIL", "SP", "SPN", ""), EMPTY),
}


class AnnotationError(WellheardError):
    """The labels cannot be read."""


def tally_annotation(canonical: str, perceived: str) -> Tally:
    """Two lists of labels, aligned one to one and separated by spaces."""
    expected, heard = canonical.split(), perceived.split()
    if not expected:
        raise AnnotationError("bad_annotation", "There are no canonical phones.")
    if len(expected) != len(heard):
        raise AnnotationError(
            "bad_annotation",
            f"There are {len(expected)} canonical phones and {len(heard)} perceived ones. "
            'Write "sil" opposite a phone that was dropped or added.',
        )
    steps = map(read_step, expected, heard, strict=False)
    return Tally.of(step for step in steps if step)


def read_step(canonical: str, perceived: str) -> tuple[int, int] | None:
    """The row and column that a pair of labels counts in, or None for a pause."""
    expected, _ = _read_label(canonical)
    heard, accented = _read_label(perceived)
    if expected == UNNAMED:
        raise AnnotationError("bad_annotation", '"err" can only be a perceived phone.')
    if expected == heard == EMPTY:
        return None
    return expected, UNNAMED if accented and heard == expected else heard


def _read_label(label: str) -> tuple[int, bool]:
    """Its index, and whether a star marks it as accented."""
    match = LABEL.fullmatch(label.upper())
    if not match or match[1] not in INDEX:
        raise AnnotationError(
            "bad_annotation", f'"{label[:20]}" is not an ARPAbet phone, "sil", "sp" or "err".'
        )
    return INDEX[match[1]], bool(match[2])
