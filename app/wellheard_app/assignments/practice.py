"""Drafts an assignment from the sounds that a class or a learner gets wrong."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from wellheard.advice.drills import minimal_pairs, words_with
from wellheard.confusions.rates import PhoneRate
from wellheard.report import Accent
from wellheard_app.access.caller import Caller
from wellheard_app.assignments.schemas import NewItem, Practice
from wellheard_app.progress.schemas import SoundsQuery
from wellheard_app.progress.sounds import class_sounds, learner_sounds

SOUNDS = 3
PAIRS_A_SOUND = 3
WORDS_A_SOUND = 5
# An accent decides only which symbols are shown, and a draft has none.
ANY_ACCENT: Accent = "american"


def class_practice(session: Session, caller: Caller, class_id: str) -> Practice:
    return _draft(class_sounds(session, caller, class_id, SoundsQuery(), ANY_ACCENT).weakest)


def learner_practice(session: Session, caller: Caller, learner_id: str) -> Practice:
    return _draft(learner_sounds(session, caller, learner_id, SoundsQuery(), ANY_ACCENT).weakest)


def _draft(weakest: Sequence[PhoneRate]) -> Practice:
    items, examples = [], []
    for sound in weakest[:SOUNDS]:
        pairs = minimal_pairs(sound.phone, sound.substitute)[:PAIRS_A_SOUND]
        items += [NewItem(kind="pair", choices=list(pair)) for pair in pairs]
        drilled = {word for word, _ in pairs}
        words = sorted(words_with(sound.phone), key=drilled.__contains__)[:WORDS_A_SOUND]
        items.append(NewItem(kind="words", text="\n".join(words)))
        examples.append(pairs[0][0] if pairs else words[0])
    title = f"Sounds: {', '.join(examples)}" if examples else "Sounds"
    return Practice(title=title, items=items)
