"""Lexical diversity and a lexical frequency profile, over word forms."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from statistics import fmean

from wellheard.content.repetition import percent_of, repeated_places, tokens
from wellheard.report import FrequencyBands, Vocabulary

# The moving average's window. Below this many words, no measure of diversity is stable.
WINDOW_WORDS = 50
MTLD_THRESHOLD = 0.72
BAND_ENDS = (1000, 2000, 3000, 10_000)


def describe_vocabulary(said: Iterable[str]) -> Vocabulary | None:
    words = tokens(said)
    if not words:
        return None
    is_long = len(words) >= WINDOW_WORDS
    return Vocabulary(
        words=len(words),
        different_words=len(set(words)),
        type_token_ratio=round(len(set(words)) / len(words), 3),
        mattr=round(mattr(words), 3) if is_long else None,
        mtld=round(mtld(words), 1) if is_long else None,
        repeated=percent_of(len(repeated_places(words)), words),
        bands=_bands(words),
    )


def mattr(words: Sequence[str]) -> float:
    """The moving-average type-token ratio (Covington and McFall, 2010)."""
    starts = range(len(words) - WINDOW_WORDS + 1)
    return fmean(len(set(words[start : start + WINDOW_WORDS])) for start in starts) / WINDOW_WORDS


def mtld(words: Sequence[str]) -> float:
    """The measure of textual lexical diversity (McCarthy and Jarvis, 2010), in both directions."""
    return fmean(len(words) / (_factors(order) or 1) for order in (words, words[::-1]))


def _factors(words: Sequence[str]) -> float:
    """How many times the running type-token ratio falls to the threshold, and the last part."""
    factors, count, types = 0, 0, set()
    for word in words:
        types.add(word)
        count += 1
        if len(types) / count <= MTLD_THRESHOLD:
            factors, count, types = factors + 1, 0, set()
    return factors + ((1 - len(types) / count) / (1 - MTLD_THRESHOLD) if count else 0)


def _bands(words: Sequence[str]) -> FrequencyBands:
    # A number in digits is said with the commonest of words.
    ranks = [1 if word[0].isdigit() else _ranks().get(word, BAND_ENDS[-1] + 1) for word in words]
    counts = Counter(bisect_left(BAND_ENDS, rank) for rank in ranks)
    names = enumerate(FrequencyBands.model_fields)
    return FrequencyBands(**{name: round(100 * counts[at] / len(words), 1) for at, name in names})


@cache
def _ranks() -> dict[str, int]:
    from wordfreq import top_n_list  # Slow to import, and read speech never needs it.

    return {word: rank for rank, word in enumerate(top_n_list("en", BAND_ENDS[-1], "small"), 1)}
