"""Measures of fluency that need the words: speed, runs, long pauses and fillers."""

from collections.abc import Sequence
from itertools import pairwise

from wellheard.acoustics.hearing import Hearing
from wellheard.measures.catalogue import Measures
from wellheard.measures.temporal import SHORTEST_PAUSE_S
from wellheard.phones.alignment import Alignment
from wellheard.phones.inventory import vowel_places
from wellheard.phones.text import TextWord

LONG_PAUSE_S = 0.8
# Anyone may rest this long between sentences. Only the time beyond it is hesitation.
SENTENCE_BREAK_S = 1.5
FILLERS = frozenset({"um", "umm", "uh", "uhm", "er", "erm", "ah", "eh", "hmm", "mm"})


def flow_measures(hearing: Hearing, alignment: Alignment, text: Sequence[TextWord]) -> Measures:
    pairs = [pair for pair in zip(text, alignment.words, strict=True) if pair[1].edges]
    words = [pair for pair in pairs if pair[0].text.lower() not in FILLERS] or pairs
    fillers = len(pairs) - len(words) + len(alignment.insertions)

    hesitations_s = []
    for (written, before), (_, after) in pairwise(words):
        gap_s = hearing.start_s(after.edges[0]) - hearing.end_s(before.edges[-1])
        hesitations_s.append(max(0.0, gap_s - SENTENCE_BREAK_S * written.ends_sentence))
    in_words_s = sum(hearing.end_s(w.edges[-1]) - hearing.start_s(w.edges[0]) for _, w in words)
    duration_s = in_words_s + sum(hesitations_s)

    syllables = sum(len(vowel_places(word.phones)) for _, word in words)
    breaks = sum(
        seconds > SHORTEST_PAUSE_S or written.ends_sentence
        for seconds, (written, _) in zip(hesitations_s, words, strict=False)
    )
    return {
        "speech_rate": syllables / duration_s,
        "run_length": syllables / (breaks + 1),
        "long_pauses": 60 * sum(seconds > LONG_PAUSE_S for seconds in hesitations_s) / duration_s,
        "filled_pauses": 60 * fillers / duration_s,
    }
