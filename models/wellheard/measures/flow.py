"""Measures of fluency that need the words: speed, runs, long pauses and fillers."""

from collections.abc import Sequence

import numpy as np

from wellheard.alignment.insertions import Insertion
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.speech import FRAME_S
from wellheard.measures.catalogue import Measures
from wellheard.measures.temporal import SHORTEST_PAUSE_S
from wellheard.text.phones import vowel_places
from wellheard.text.words import TextWord

LONG_PAUSE_S = 0.8
# Anyone may rest this long at a comma or between sentences. Only the time beyond is hesitation.
CLAUSE_BREAK_S = 0.5
SENTENCE_BREAK_S = 1.5
WORDS_IN_A_SHORT_SENTENCE = 6
LONGEST_LIST_ITEM_WORDS = 2


def rest_after_s(word: TextWord) -> float:
    """How long a speaker may be silent after a word before it counts as hesitation."""
    return SENTENCE_BREAK_S if word.ends_sentence else CLAUSE_BREAK_S * word.ends_clause


def is_list(text: Sequence[TextWord]) -> bool:
    """Whether the text is separate words or short items, which nobody would run together."""
    return len(text) <= LONGEST_LIST_ITEM_WORDS * sum(word.ends_clause for word in text)


def list_rests(utterance: AlignedUtterance) -> int:
    reads_a_list = utterance.scripted and is_list(utterance.text)
    return sum(word.ends_clause for word in utterance.spoken_text[:-1]) if reads_a_list else 0


def flow_measures(utterance: AlignedUtterance, insertions: Sequence[Insertion]) -> Measures:
    features = utterance.features
    said = list(zip(utterance.spoken_text, utterance.alignment.spoken, strict=True))
    words = [pair for pair in said if not utterance.is_filler(pair[0])] or said
    starts, ends = np.array([(word.edges[0], word.edges[-1]) for _, word in words]).T
    starts_s, ends_s = features.starts_s[starts], features.starts_s[ends - 1] + FRAME_S

    # Words that the transcriber dropped are speech, and neither a filler nor a hesitation.
    dropped = np.zeros(len(features.frames), bool)
    for start, end in utterance.alignment.insertions:
        dropped[start:end] = True
    for _, sounds, _ in insertions:
        dropped[sounds[0].start : sounds[-1].end] = False
    dropped_so_far_s = np.r_[0, dropped.cumsum()] * FRAME_S
    gaps_s = (
        starts_s[1:] - ends_s[:-1] - (dropped_so_far_s[starts[1:]] - dropped_so_far_s[ends[:-1]])
    )

    rests_s = np.array([rest_after_s(written) for written, _ in words[:-1]], float)
    if list_rests(utterance):
        rests_s[rests_s > 0] = np.inf
    elif utterance.scripted and not np.any(rests_s == SENTENCE_BREAK_S):
        # A text typed without full stops: its longest pauses are taken to be its sentence breaks.
        breaks = max(0, len(words) // WORDS_IN_A_SHORT_SENTENCE - 1)
        rests_s[np.argsort(-gaps_s)[:breaks]] = SENTENCE_BREAK_S
    hesitations_s = (gaps_s - rests_s).clip(min=0)

    duration_s = (ends_s - starts_s).sum() + hesitations_s.sum()
    syllables = sum(len(vowel_places(word.phones)) for _, word in words)
    runs = 1 + np.sum((gaps_s > SHORTEST_PAUSE_S) | (rests_s >= SENTENCE_BREAK_S))
    fillers = len(said) - len(words) + len(insertions)
    measures = {
        "speech_rate": syllables / duration_s,
        "run_length": syllables / runs,
        "long_pauses": 60 * np.sum(hesitations_s > LONG_PAUSE_S) / duration_s,
        "filled_pauses": 60 * fillers / duration_s,
        "hesitation_share": hesitations_s[hesitations_s > SHORTEST_PAUSE_S].sum() / duration_s,
    }
    return {name: float(value) for name, value in measures.items()}
