"""Our own phones, written in the symbols that the model voices were trained on.

All the voices, the American one too, learnt from eSpeak's British transcriptions. Given American
symbols such as "æ" and "ɚ", they say other sounds.
"""

import re

from wellheard.report import Accent
from wellheard.text.ipa import aiming_at, word_ipa
from wellheard.text.words import TextWord, read_text

# Where eSpeak differs from a British learners' dictionary.
SYMBOLS = {"æ": "a", "e": "ɛ"}
STRESS_MARKS = {"1": "ˈ", "2": "ˌ"}
QUESTION_MARK_NEXT = re.compile(r"( ?\[[^\]]*\])?\W*\?")
# The dictionary stresses these, as they are said alone. Within a phrase they are not.
WEAK_WORDS = re.compile(
    "an?|the|and|or|but|as|at|by|for|from|in|of|on|to|with|am|is|are|was|were|be|been|can|could"
    "|will|would|has|have|had|i|you|he|she|it|we|they|my|your|his|her|its|our|their|them"
)


def to_espeak(text: str, accent: Accent) -> list[str]:
    """A line of symbols for each sentence. Raises TextError for a text that cannot be read."""
    sentences, sentence, rest = [], [], text
    for word in read_text(text):
        rest = rest.split(word.text, maxsplit=1)[-1]
        sentence.append(_word(word, accent) + _punctuation(word, rest))
        if word.ends_sentence:
            sentences.append(" ".join(sentence))
            sentence = []
    return sentences


def _punctuation(word: TextWord, rest_of_text: str) -> str:
    if word.ends_sentence:
        return "?" if QUESTION_MARK_NEXT.match(rest_of_text) else "."
    return "," if word.ends_clause else ""


def _word(word: TextWord, accent: Accent) -> str:
    spelling, phones = word.readings[0], aiming_at(accent, word).pronunciations[0]
    is_weak = not word.ends_clause and WEAK_WORDS.fullmatch(spelling)
    written = []
    for phone, symbol in zip(phones, word_ipa(spelling, phones, "british"), strict=True):
        stress = "" if is_weak else STRESS_MARKS.get(phone[-1], "")
        written.append(stress + ("əɹ" if phone == "ER0" else SYMBOLS.get(symbol, symbol)))
    return "".join(written)
