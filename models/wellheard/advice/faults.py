"""The flagged phones, gathered by kind, and whether each kind is sure enough to be advised on."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from wellheard.report import Phone, Word
from wellheard.text.functional_load import FunctionalLoad
from wellheard.text.phones import UNVOICED, VOWELS

ENDINGS, EXTRAS = "word_endings", "extra_sounds"
SLIGHT_WEIGHT = 1 / 3
# An added sound seldom makes another word.
EXTRA_SOUND_LOAD = 0.1
WORDS_IN_A_HABIT = 2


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
        return self.functional_load * (1 if self.is_serious else SLIGHT_WEIGHT)

    @property
    def is_serious(self) -> bool:
        return self.phone.severity == "serious"

    @property
    def is_devoiced_ending(self) -> bool:
        """Natives, too, let the voice fade at the end of "is" and "five"."""
        heard = self.phone.heard
        return self.in_ending and heard is not None and heard == UNVOICED.get(self.phone.phone)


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
    def is_serious(self) -> bool:
        return self.faults[0].is_serious

    @property
    def is_habit(self) -> bool:
        """Whether it went wrong in most of its chances, and in more than one word."""
        words = {fault.word for fault in self.faults}
        return 2 * len(self.faults) > self.chances and len(words) >= WORDS_IN_A_HABIT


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
                is_extra = phone.error == "inserted"
                load = EXTRA_SOUND_LOAD if is_extra else functional_load(phone.phone, phone.heard)
                fault = Fault(position, word.text.lower(), phone, place > last_vowel, load)
                faults[fault.kind].append(fault)
    dropped = {fault.phone.phone for fault in faults.get(ENDINGS, [])}
    chances[ENDINGS] = sum(chances[phone] for phone in dropped)
    return [
        Pattern(kind, sorted(group, key=lambda f: (not f.is_serious, f.phone.score)), chances[kind])
        for kind, group in faults.items()
    ]
