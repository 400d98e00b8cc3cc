"""How likely Whisper is to write down each word of a text, given the speech and the words before.

That probability tracks the share of human listeners who catch a word, which pronunciation scores
do not. It takes one pass of the decoder, and a few more to name what was heard in a word's place.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain
from math import log
from typing import NamedTuple, Self
from unicodedata import normalize

import numpy as np
import torch
from torch import Tensor

from wellheard.networks.whisper.decoder import Decoded
from wellheard.networks.whisper.model import Whisper
from wellheard.networks.whisper.token_tree import TokenTree
from wellheard.text.phones import without_stress
from wellheard.text.words import TextWord, read_transcript

# Probabilities. Below the first, homophones are looked for; below the second, another word.
SURE, DOUBTED = 0.82, 0.37
CLEAR_RIVAL = 0.3
LOWEST = 1e-11
# Another spelling is followed up only if it could add this share to the usual one.
LEAST_SPELLING_SHARE = 0.05
HOMOPHONE_CANDIDATES = 4
LONGEST_RIVAL_TOKENS = 4
# Whisper may write several words as one, such as "25" or "cannot".
LONGEST_MERGER_WORDS = 3


@dataclass(frozen=True)
class HeardWord:
    log_probability: float
    rival: str | None = None
    """Another word that Whisper clearly heard in its place."""

    @property
    def is_doubted(self) -> bool:
        return self.log_probability < log(DOUBTED)


class _Rival(NamedTuple):
    spelling: str
    probability: float
    node: int
    """Of its last token."""


class WordListener:
    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._vocabulary = whisper.vocabulary
        begins = [each[:1] == " " and each[1:2].isalnum() for each in self._vocabulary.spellings]
        # One for each token that can begin a word, and for the end mark; otherwise zero.
        self._word_starts = np.array([*begins, True], np.float32)
        self._start: Decoded | None = None

    def taking_up(self, decoded: Decoded | None) -> Self:
        """A listener that starts from the transcriber's work."""
        listener = copy(self)
        listener._start = decoded
        return listener

    @torch.inference_mode()
    def hear(self, window: Tensor, texts: Sequence[Sequence[TextWord]]) -> list[list[HeardWord]]:
        """Each word of each text, as the content of one window of the encoder's output."""
        tree = TokenTree(self._whisper, window, self._start)
        places = [place for text in texts for place in self._add_text(tree, text)]
        tree.decode()
        spellings = [_likely_paths(tree, place) for place in places]
        tree.decode()
        # Punctuation is the writer's choice, so a word competes only with other words.
        any_word = [max(LOWEST, float(tree.after(at.node) @ self._word_starts)) for at in places]
        chances = [
            self._chance(tree, *each) for each in zip(places, spellings, any_word, strict=True)
        ]
        doubted = {at: any_word[at] for at, chance in enumerate(chances) if chance < DOUBTED}
        rivals = self._rivals(tree, places, doubted)
        for number, chance in self._after_added_words(tree, places, rivals).items():
            chances[number] += chance * rivals.pop(number).probability
        heard = iter(
            _against_rival(place, chance, rivals.get(number))
            for number, (place, chance) in enumerate(zip(places, chances, strict=True))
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

    def _chance(
        self, tree: TokenTree, place: _Place, paths: list[list[int]], any_word: float
    ) -> float:
        """Of any spelling of the word, or of any word that sounds the same."""
        chance = sum(tree.probability(place.node, path) for path in paths) / any_word
        if chance < SURE:
            starts = tree.after(place.node) * self._word_starts
            chance += sum(
                float(starts[token]) / any_word
                for token in torch.from_numpy(starts).topk(HOMOPHONE_CANDIDATES).indices.tolist()
                if all(token != path[0] for path in place.paths)
                and place.sounds_like(self._vocabulary.text([token]))
            )
        return chance

    def _rivals(
        self, tree: TokenTree, places: list[_Place], doubted: dict[int, float]
    ) -> dict[int, _Rival]:
        """The word that Whisper would write at each doubted place, if it is sure of one."""
        growing = {}
        for number, any_word in doubted.items():
            starts = tree.after(places[number].node) * self._word_starts
            if (token := int(starts.argmax())) != self._vocabulary.end:
                growing[number] = [token], float(starts[token]) / any_word
        rivals = {}
        for _ in range(LONGEST_RIVAL_TOKENS):
            growing = {number: path for number, path in growing.items() if path[1] > CLEAR_RIVAL}
            ends = [tree.add(places[number].node, path) for number, (path, _) in growing.items()]
            tree.decode()
            for number, end in zip(list(growing), ends, strict=True):
                row = tree.after(end)
                (path, chance), token = growing.pop(number), int(row.argmax())
                if self._vocabulary.text([token]).lstrip("'")[:1].isalnum():
                    growing[number] = [*path, token], chance * float(row[token])
                else:
                    rivals[number] = _Rival(self._vocabulary.text(path).strip(), chance, end)
        return rivals

    def _after_added_words(
        self, tree: TokenTree, places: list[_Place], rivals: dict[int, _Rival]
    ) -> dict[int, float]:
        """The chance of each word that follows its rival, which was then added and not misheard."""
        paths = {}
        for number, rival in rivals.items():
            for path in places[number].paths:
                follows = tree.probability(rival.node, path[:1]) > CLEAR_RIVAL
                if follows and not places[number].sounds_like(rival.spelling):
                    tree.add(rival.node, path[:-1])
                    paths[number] = path
        tree.decode()
        chances = {at: tree.probability(rivals[at].node, path) for at, path in paths.items()}
        return {number: chance for number, chance in chances.items() if chance > CLEAR_RIVAL}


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


def _likely_paths(tree: TokenTree, place: _Place) -> list[list[int]]:
    """The spellings that could add much to the usual one. They are added to the tree."""
    if not place.paths:
        return []
    least = LEAST_SPELLING_SHARE * tree.probability(place.node, place.paths[0])
    paths = [path for path in place.paths if tree.probability(place.node, path[:1]) >= least]
    for path in paths:
        tree.add(place.node, path[:-1])
    return paths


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


def _against_rival(place: _Place, chance: float, rival: _Rival | None) -> HeardWord:
    if rival and place.sounds_like(rival.spelling):
        chance, rival = chance + rival.probability, None
    return HeardWord(log(min(1, chance + LOWEST)), rival.spelling if rival else None)
