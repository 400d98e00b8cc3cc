"""How likely Whisper is to write down each word of a text, given the speech and the words before.

That probability tracks the share of human listeners who catch a word, which pronunciation scores
do not. It takes one pass of the decoder, and a few more to name what was heard in a word's place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from unicodedata import normalize

import numpy as np
import torch
from torch import Tensor

from wellheard.networks.whisper.model import Whisper
from wellheard.networks.whisper.token_tree import LogProbabilities, TokenTree
from wellheard.text.phones import without_stress
from wellheard.text.words import TextWord, read_transcript

# Log probabilities. Below the first, homophones are looked for; below the second, another word.
SURE = -0.2
DOUBTED = -1.0
CLEAR_RIVAL = -1.2
# Another spelling is followed up only if it starts within this much of the usual one.
SPELLING_REACH = 3.0
LOWEST = -25.0
HOMOPHONE_CANDIDATES = 4
LONGEST_RIVAL_TOKENS = 4
# Whisper may write several words as one, such as "25" or "cannot".
LONGEST_MERGER_WORDS = 3


@dataclass(frozen=True)
class HeardWord:
    log_probability: float
    rival: str | None = None
    """Another word that Whisper clearly heard in its place."""


class WordListener:
    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._vocabulary = whisper.vocabulary

    @torch.inference_mode()
    def hear(self, window: Tensor, texts: Sequence[Sequence[TextWord]]) -> list[list[HeardWord]]:
        """Each word of each text, as the content of one window of the encoder's output."""
        tree = TokenTree(self._whisper, window)
        places = [place for text in texts for place in self._add_text(tree, text)]
        tree.decode()
        starts = [self._among_words(tree.after(place.node)) for place in places]
        likely = [self._likely_paths(tree, *pair) for pair in zip(places, starts, strict=True)]
        tree.decode()
        totals = [self._total(tree, *each) for each in zip(places, likely, starts, strict=True)]
        doubted = {number: starts[number] for number, total in enumerate(totals) if total < DOUBTED}
        rivals = self._rivals(tree, places, doubted)
        heard = iter(
            _against_rival(place, total, rivals.get(number))
            for number, (place, total) in enumerate(zip(places, totals, strict=True))
        )
        return [[next(heard) for _ in text] for text in texts]

    def _add_text(self, tree: TokenTree, text: Sequence[TextWord]) -> list[_Place]:
        places, node, opens_sentence = [], tree.root, True
        shouted = all(word.text == word.text.upper() for word in text)
        for number, word in enumerate(text):
            spellings = _spellings(word, shouted, opens_sentence)
            paths = [self._vocabulary.tokens(f" {spelling}") for spelling in spellings]
            writable = [path for path in paths if max(path) < self._vocabulary.end]
            places.append(_Place(node, writable, text[number : number + LONGEST_MERGER_WORDS]))
            for path in writable[:1]:
                tree.add(node, path[:-1])
            if number < len(text) - 1:
                mark = "." if word.ends_sentence else "," if word.ends_clause else ""
                node = tree.add(node, paths[0] + self._vocabulary.tokens(mark))
            opens_sentence = word.ends_sentence
        return places

    def _among_words(self, tokens: LogProbabilities) -> LogProbabilities:
        """Punctuation is the writer's choice, so a word competes only with other words."""
        starts = torch.from_numpy(tokens + self._word_starts)
        return starts.log_softmax(dim=0).numpy()

    @staticmethod
    def _likely_paths(tree: TokenTree, place: _Place, starts: LogProbabilities) -> list[list[int]]:
        """The spellings that could add much to the usual one. They are added to the tree."""
        if not place.paths:
            return []
        least = _log_probability(tree, place, place.paths[0], starts) - SPELLING_REACH
        paths = [path for path in place.paths if starts[path[0]] >= least]
        for path in paths:
            tree.add(place.node, path[:-1])
        return paths

    def _total(
        self, tree: TokenTree, place: _Place, paths: list[list[int]], starts: LogProbabilities
    ) -> float:
        """The log probability of any spelling of the word, or of any word that sounds the same."""
        terms = [LOWEST, *(_log_probability(tree, place, path, starts) for path in paths)]
        if max(terms) < SURE:
            likeliest = torch.from_numpy(starts).topk(HOMOPHONE_CANDIDATES).indices.tolist()
            terms += [
                starts[token]
                for token in likeliest
                if all(token != path[0] for path in place.paths)
                and place.sounds_like(self._vocabulary.text([token]))
            ]
        return min(0.0, float(np.logaddexp.reduce(terms)))

    def _rivals(
        self, tree: TokenTree, places: list[_Place], doubted: dict[int, LogProbabilities]
    ) -> dict[int, HeardWord]:
        """The word that Whisper would write at each doubted place, if it is sure of one."""
        growing = {
            number: ([int(row.argmax())], float(row.max())) for number, row in doubted.items()
        }
        rivals = {}
        for _ in range(LONGEST_RIVAL_TOKENS):
            growing = {number: path for number, path in growing.items() if path[1] > CLEAR_RIVAL}
            if not growing:
                break
            ends = [tree.add(places[number].node, path) for number, (path, _) in growing.items()]
            tree.decode()
            for number, row in zip(list(growing), map(tree.after, ends), strict=True):
                (path, total), token = growing.pop(number), int(row.argmax())
                if self._vocabulary.text([token]).lstrip("'")[:1].isalnum():
                    growing[number] = [*path, token], total + float(row[token])
                else:
                    rivals[number] = HeardWord(total, self._vocabulary.text(path))
        return rivals

    @cached_property
    def _word_starts(self) -> LogProbabilities:
        """Zero for each token that can begin a word, and for the end mark; else minus infinity."""
        begins = [each[:1] == " " and each[1:2].isalnum() for each in self._vocabulary.spellings]
        return np.where([*begins, True], 0, -np.inf).astype(np.float32)


@dataclass(frozen=True)
class _Place:
    """Where a word stands in the tree."""

    node: int
    paths: list[list[int]]
    """The tokens of each of its spellings."""
    words: Sequence[TextWord]
    """The word, and the few that follow it."""

    def sounds_like(self, spelling: str) -> bool:
        written = read_transcript(spelling)
        if len(written) != 1:
            return False
        usual = [word.pronunciations[0] for word in self.words]
        merged = (tuple(chain(*usual[:count])) for count in range(2, len(usual) + 1))
        own = {
            tuple(map(without_stress, each)) for each in (*self.words[0].pronunciations, *merged)
        }
        return tuple(map(without_stress, written[0].pronunciations[0])) in own


def _log_probability(
    tree: TokenTree, place: _Place, path: list[int], starts: LogProbabilities
) -> float:
    first, *rest = path
    later = tree.log_probability(tree.add(place.node, [first]), rest) if rest else 0
    return float(starts[first]) + later


def _spellings(word: TextWord, shouted: bool, opens_sentence: bool) -> list[str]:
    """The ways that Whisper might write a word, with the likeliest first."""
    typed = word.text.replace("’", "'")
    lower, capitalised = typed.lower(), typed[:1].upper() + typed[1:].lower()
    usual = lower if shouted else typed
    if (opens_sentence and usual == lower) or lower.partition("'")[0] == "i":
        usual = capitalised
    spelt_out = [] if typed.isalpha() else [each.replace(".", "") for each in word.readings[:2]]
    unaccented = normalize("NFKD", usual).encode("ascii", "ignore").decode() or usual
    return list(dict.fromkeys([usual, lower, capitalised, unaccented, *spelt_out]))


def _against_rival(place: _Place, total: float, rival: HeardWord | None) -> HeardWord:
    if rival is None or rival.rival is None:
        return HeardWord(total)
    if place.sounds_like(rival.rival):
        return HeardWord(min(0.0, float(np.logaddexp(total, rival.log_probability))))
    return HeardWord(total, rival.rival.strip())
