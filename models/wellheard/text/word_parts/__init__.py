"""The parts of a word that a learner can see: its syllables, and the letters of each phone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean

from wellheard.report import Phone, Report, Syllable, Word
from wellheard.text.phones import Pronunciation, main_stress, vowel_places, without_stress
from wellheard.text.word_parts.letters import letter_spans
from wellheard.text.word_parts.syllables import stress_of, syllabify, syllable_letters
from wellheard.text.words import TextWord


def with_word_parts(report: Report, text: Iterable[TextWord]) -> Report:
    """The report with its words' syllables and its phones' letters. `text` supplies the stress."""
    accepted: dict[str, list[Pronunciation]] = defaultdict(list)
    for typed, pronunciations in dict.fromkeys((word.text, word.pronunciations) for word in text):
        accepted[typed] += pronunciations
    words = [_with_parts(word, accepted[word.text]) for word in report.words]
    return report.model_copy(update={"words": words})


def _with_parts(word: Word, accepted: Sequence[Pronunciation]) -> Word:
    # Added phones have no letters, and belong to the syllable that they interrupt or follow.
    places = [at for at, phone in enumerate(word.phones) if phone.error != "inserted"]
    if not places:
        return word.model_copy(update={"syllables": []})
    bare = tuple(word.phones[at].phone for at in places)
    spans = letter_spans(word.text, bare)
    phones = list(word.phones)
    for at, span in zip(places, spans, strict=True):
        if span:
            spelling = {"letters": word.text[slice(*span)], "letter_span": span}
            phones[at] = phones[at].model_copy(update=spelling)

    stressed = _with_stress(bare, word, accepted)
    parts = syllabify(stressed)
    edges = pairwise([0, *(places[part.start] for part in parts[1:]), len(phones)])
    syllables = [
        Syllable(
            ipa="".join(phones[places[at]].ipa for at in part),
            letters=letters,
            stress=stress_of(stressed[part.start : part.stop]),
            start_s=phones[start].start_s,
            end_s=phones[end - 1].end_s,
            score=_score(phones[start:end], word),
            phones=list(range(start, end)),
        )
        for part, (start, end), letters in zip(
            parts, edges, syllable_letters(word.text, parts, spans), strict=True
        )
    ]
    return word.model_copy(update={"phones": phones, "syllables": syllables})


def _with_stress(
    bare: Pronunciation, word: Word, accepted: Sequence[Pronunciation]
) -> Pronunciation:
    """The accepted pronunciation that was aligned, whose stress digits the report leaves out."""
    for phones in accepted:
        same_stress = not word.stress or main_stress(phones) == word.stress.expected - 1
        if same_stress and tuple(map(without_stress, phones)) == bare:
            return phones
    marked = list(bare)
    for number, place in enumerate(vowel_places(bare) if word.stress else [], start=1):
        marked[place] += "1" if word.stress and number == word.stress.expected else "0"
    return tuple(marked)


def _score(phones: Sequence[Phone], word: Word) -> int:
    """The phones' mean, but no more than the word's score if one of them has an error."""
    mean = round(fmean(phone.score for phone in phones))
    return min(mean, word.score) if any(phone.error for phone in phones) else mean
