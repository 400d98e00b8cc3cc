"""Measures of fluency that need the words: speed, runs, long pauses and fillers."""

import numpy as np

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.measures.catalogue import Measures
from wellheard.measures.temporal import SHORTEST_PAUSE_S
from wellheard.text.phones import vowel_places
from wellheard.text.words import TextWord

LONG_PAUSE_S = 0.8
# Anyone may rest this long at a comma or between sentences. Only the time beyond is hesitation.
CLAUSE_BREAK_S = 0.5
SENTENCE_BREAK_S = 1.5
WORDS_IN_A_SHORT_SENTENCE = 6


def rest_after_s(word: TextWord) -> float:
    """How long a speaker may be silent after a word before it counts as hesitation."""
    return SENTENCE_BREAK_S if word.ends_sentence else CLAUSE_BREAK_S * word.ends_clause


def flow_measures(utterance: AlignedUtterance) -> Measures:
    features, alignment = utterance.features, utterance.alignment
    said = [pair for pair in zip(utterance.text, alignment.words, strict=True) if pair[1].edges]
    words = [pair for pair in said if not utterance.is_filler(pair[0])] or said
    starts_s = np.array([features.start_s(word.edges[0]) for _, word in words])
    ends_s = np.array([features.end_s(word.edges[-1]) for _, word in words])
    gaps_s = starts_s[1:] - ends_s[:-1]

    after_sentence = np.array([written.ends_sentence for written, _ in words[:-1]], bool)
    if utterance.scripted and not after_sentence.any():
        # A text typed without full stops: its longest pauses are taken to be its sentence breaks.
        breaks = max(0, len(words) // WORDS_IN_A_SHORT_SENTENCE - 1)
        after_sentence[np.argsort(-gaps_s)[:breaks]] = True
    at_punctuation_s = [rest_after_s(written) for written, _ in words[:-1]]
    rests_s = np.maximum(SENTENCE_BREAK_S * after_sentence, at_punctuation_s)
    hesitations_s = (gaps_s - rests_s).clip(min=0)

    duration_s = (ends_s - starts_s).sum() + hesitations_s.sum()
    syllables = sum(len(vowel_places(word.phones)) for _, word in words)
    runs = 1 + np.sum((gaps_s > SHORTEST_PAUSE_S) | after_sentence)
    fillers = len(said) - len(words) + len(alignment.insertions)
    measures = {
        "speech_rate": syllables / duration_s,
        "run_length": syllables / runs,
        "long_pauses": 60 * np.sum(hesitations_s > LONG_PAUSE_S) / duration_s,
        "filled_pauses": 60 * fillers / duration_s,
        "hesitation_share": hesitations_s[hesitations_s > SHORTEST_PAUSE_S].sum() / duration_s,
    }
    return {name: float(value) for name, value in measures.items()}
