"""The flagged phones, gathered by kind, and whether each kind is sure enough to be advised on.

Thresholds were read off speechocean762. Its experts marked 83% of the flagged phones that score
under 70, and 27% of those that score 80 or more.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from wellheard.advice.suggestion import HABIT
from wellheard.report import Phone, Word
from wellheard.text.functional_load import FunctionalLoad
from wellheard.text.phones import UNSTRESSED_IPA, UNVOICED, VOWELS

ENDINGS, EXTRAS = "word_endings", "extra_sounds"
SLIGHT_FROM = 70
# Listeners lean on stressed vowels, and an added sound seldom makes another word.
WEAK_VOWEL_WEIGHT = 0.5
EXTRA_SOUND_WEIGHT = 0.1


@dataclass(frozen=True)
class Fault:
    position: int
    word: str
    phone: Phone
    in_ending: bool
    """Whether it comes after the word's last vowel."""
    functional_load: float

    @property
    def kind(self) -> str:
        if self.phone.error == "inserted":
            return EXTRAS
        return ENDINGS if self.in_ending and self.phone.error == "deleted" else self.phone.phone

    @property
    def weight(self) -> float:
        phone = self.phone
        if phone.error == "inserted":
            return EXTRA_SOUND_WEIGHT
        weight = self.functional_load * (1 - phone.score / 100)
        return weight * WEAK_VOWEL_WEIGHT if phone.ipa in UNSTRESSED_IPA.values() else weight

    @property
    def is_slight(self) -> bool:
        return self.phone.score >= SLIGHT_FROM

    @property
    def is_devoiced_ending(self) -> bool:
        """Natives, too, let the voice fade at the end of "is" and "five"."""
        heard = self.phone.heard
        return self.in_ending and heard is not None and heard == UNVOICED.get(self.phone.phone)

    @property
    def is_another_consonant(self) -> bool:
        phone = self.phone
        return bool(phone.heard) and phone.phone not in VOWELS and not self.is_devoiced_ending


@dataclass(frozen=True)
class Pattern:
    """The faults of one kind: a phone, ENDINGS or EXTRAS. The worst comes first."""

    kind: str
    faults: list[Fault]
    chances: int

    @property
    def weight(self) -> float:
        return sum(fault.weight for fault in self.faults)

    @property
    def is_frequent(self) -> bool:
        return len(self.faults) >= HABIT * self.chances

    def is_habit(self, fewest_words: int) -> bool:
        return self.is_frequent and len({fault.word for fault in self.faults}) >= fewest_words


def find_patterns(
    words: list[Word], positions: Iterable[int], functional_load: FunctionalLoad
) -> list[Pattern]:
    faults = defaultdict(list)
    chances: Counter[str] = Counter()
    for position in positions:
        word = words[position]
        expected = {at: phone for at, phone in enumerate(word.phones) if phone.error != "inserted"}
        chances.update([EXTRAS, *(phone.phone for phone in expected.values())])
        vowel_places = [at for at, phone in expected.items() if phone.phone in VOWELS]
        last_vowel = max(vowel_places, default=len(word.phones))
        for place, phone in enumerate(word.phones):
            if phone.error:
                load = functional_load(
                    phone.phone, None if phone.heard == phone.phone else phone.heard
                )
                fault = Fault(position, word.text.lower(), phone, place > last_vowel, load)
                faults[fault.kind].append(fault)
    dropped = {fault.phone.phone for fault in faults.get(ENDINGS, [])}
    chances[ENDINGS] = sum(chances[phone] for phone in dropped)
    return [
        Pattern(kind, sorted(group, key=lambda fault: fault.phone.score), chances[kind])
        for kind, group in faults.items()
    ]
