"""From a text as people type it to its words, each with every accepted pronunciation."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from wellheard.bundle import SHIPPED_WEIGHTS
from wellheard.errors import TextError
from wellheard.text.lexicon import is_listed, pronounce
from wellheard.text.numbers import CURRENCY, SCALES, Readings, read_digit_group
from wellheard.text.phones import PHONES, VOWELS, Pronunciation, without_stress
from wellheard.text.readings import ABBREVIATIONS, TITLES, WITH_FULL_STOP, plain, read_word

MAX_CHARACTERS = 20_000
MAX_WORDS = 3_000
"""As spoken: ten minutes at 300 words a minute."""
MAX_WORD_LENGTH = 60
MAX_UNLISTED_WORDS = 200

# Common in other languages, and in the dictionary only as names or loans.
FOREIGN_WORDS = frozenset(
    re.findall(
        r"\w+",
        """el la los las un una es que de del y en por para con muy mi su se yo como esta pero
        le les des du une est et je tu il elle nous vous ne pas au aux ce qui dans sur avec mon
        der das und ist ich ein eine nicht mit zu den dem im sie wir auf von sehr
        di che per sono da em uma eu na ik het een""",
    )
)

PHONE = f"(?:{'|'.join(PHONES)})[012]?"
TOKEN = re.compile(
    rf"""
    (?P<word>
        {CURRENCY}\ ?\d[\d,.]*\ (?i:{"|".join(SCALES)})\b
      | (?i:km/h|ph\.d)\b
      | (?:(?<![^\s("“])[-−–](?={CURRENCY}?\.?\d))?                # -5, -$5
        (?:{CURRENCY}\ ?(?=\d)|(?<![^\s(−–-])\.(?=\d)|[#°])?
        (?![ʼʻ])[^\W_]+
        (?:
            (?: ['’‘`´′‐‑@&-]                                # don't, well-known, R&D
              | (?<=\d)(?:[.,:/]|[–-]{CURRENCY}?)(?=\d)      # 3.5, 1,000, 3:30, 1/2, 5–10
              | (?<=\b[^\W\d])\.(?=[^\W\d]\b)                # U.S.A
              | (?<=\d[aApP])\.(?=[mM]\b)
              | \.(?=(?:com|org|net|edu|gov|io|co|uk)\b) | (?<=www)\.
              | (?<=\d)°
            )
            [^\W_]+
        )*
        (?:(?<=\d)(?:[%°¢℃℉]|{CURRENCY}))?
      | [&+@%×÷°¢℃℉] | (?<!=)=(?!=) | {CURRENCY}
    )
    (?: \[(?P<override>[^\]]*)(?P<closed>\])?
      | \ \[(?P<spaced>{PHONE}(?:\ {PHONE})+)\]
    )?
    """,
    re.VERBOSE,
)
# Digits in groups, in a shape that no date, range, sum or list of years has.
TELEPHONE_NUMBER = re.compile(
    rf"""
    (?<![\w.,:/-]|{CURRENCY}) (?=(?:[-‐‑–.()+\ ]{{0,3}}[0-9]){{7}})
    (?! [0-9]{{1,2}}[-./][0-9]{{1,2}}[-./][0-9]{{4}}\b | [0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?![-0-9]))
    (?: (?:\+[0-9]+|\(\+?[0-9]{{2,5}}\)|0[0-9]+) (?:(?:[-‐‑–.\ ]|\ ?\(0\)\ ?|(?<=\)))\(?[0-9]+\)?)+
      | [0-9]+(?:[-‐‑][0-9]+){{2,}}
      | (?:1[.\ ])?[0-9]{{3}}[.\ ][0-9]{{3}}[-.\ ][0-9]{{4}}
      | [0-9]{{3}}[-‐‑](?![0-9]{{2}}00)[0-9]{{4}}
    )
    (?!\w|[,:/.-][0-9])
    """,
    re.VERBOSE,
)
# What is left of an accent or a curly quote that was read in the wrong encoding.
DAMAGE = re.compile(r"[\ufffd\ud800-\udfff]|â[€\x80]|Ã[\x80-\xbf]")
NOTE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\*[^*]*\*|[\[\]]")
SENTENCE_END = re.compile(r"[.!?…。！？]|\n\s*\n")
CLAUSE_END = re.compile(r"[,;:()\[\]—–，、；：\n]|--|\s-|-\s")


@dataclass(frozen=True)
class TextWord:
    text: str
    """As typed, without the punctuation round it or an override."""
    pronunciations: tuple[Pronunciation, ...]
    """The most usual first. A number or a compound has a main stress for each of its words."""
    ends_clause: bool
    ends_sentence: bool
    readings: tuple[str, ...] = ()
    """Spelt out in lower case, such as "twenty five"; "b." stands for the letter's name."""
    overridden: bool = False
    """Whether the text gave its phones, in brackets."""


@dataclass(frozen=True)
class _Token:
    typed: str
    readings: Readings
    override: str | None
    ends_clause: bool
    ends_sentence: bool


def read_text(text: str, weights: Path = SHIPPED_WEIGHTS) -> list[TextWord]:
    """The words of a text to be read aloud. Raises TextError, naming the cause."""
    return [_text_word(token, weights) for token in _checked_tokens(text)]


def check_text(text: str) -> None:
    """Raises as `read_text` would, without the slow guessing of unlisted words' phones."""
    for token in _checked_tokens(text):
        if token.override is not None:
            _read_override(token, token.override)


def _checked_tokens(text: str) -> list[_Token]:
    if len(text) > MAX_CHARACTERS:
        raise TextError(
            "text_too_long",
            f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.",
        )
    if DAMAGE.search(text):
        raise TextError("text_not_english", "The text has garbled characters. Send it as UTF-8.")
    tokens = _tokens(text)
    if not tokens:
        raise TextError("text_empty", "The text has no words to read.")
    _check_words([token for token in tokens if token.override is None])
    spoken = sum(len(token.readings[0].split()) if token.readings else 1 for token in tokens)
    if spoken > MAX_WORDS:
        raise TextError(
            "text_too_long",
            f"The text has {spoken:,} words when read aloud, and the limit is {MAX_WORDS:,}.",
        )
    return tokens


def read_transcript(text: str, weights: Path = SHIPPED_WEIGHTS) -> list[TextWord]:
    """The words of a recogniser's output, without its [notes] and whatever cannot be read."""
    tokens = _tokens(NOTE.sub(" ", text))
    return [_text_word(token, weights) for token in tokens if token.readings]


def _tokens(text: str) -> list[_Token]:
    visible = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    text = unicodedata.normalize("NFC", visible)
    # Each group of a telephone number is a word of its own, so that a reader may pause after it.
    numbers = [range(*number.span()) for number in TELEPHONE_NUMBER.finditer(text)]
    in_numbers = {place for number in numbers for place in number}
    text = TELEPHONE_NUMBER.sub(lambda number: re.sub("[^+0-9]", ";", number[0]), text)
    matches = list(TOKEN.finditer(text))
    words = ["", *(plain(match["word"]) for match in matches), ""]
    all_capitals = sum(map(str.isupper, text)) > 2 * sum(map(str.islower, text))
    tokens = []
    for position, match in enumerate(matches):
        before, word, after = words[position : position + 3]
        typed = match["word"]
        following = matches[position + 1] if after else None
        gap = text[match.end() : following.start() if following else None]
        dotted = gap.startswith(".") and not gap.startswith("..")
        if dotted and following and _is_abbreviated(typed, following["word"]):
            gap = gap[1:]
        readings = []
        if match.start() in in_numbers and word.isdigit() and len(word) <= MAX_WORD_LENGTH:
            readings = read_digit_group(word)
        elif len(word) <= MAX_WORD_LENGTH:
            capitals = typed.isupper() and not all_capitals
            readings = read_word(word, before=before, after=after, capitals=capitals, dotted=dotted)
        ends_sentence = not following or bool(SENTENCE_END.search(gap))
        ends_clause = ends_sentence or bool(CLAUSE_END.search(gap))
        tokens.append(_Token(typed, readings, _override(match), ends_clause, ends_sentence))
    return tokens


def _is_abbreviated(typed: str, following: str) -> bool:
    """Whether a full stop between two words marks an abbreviation and nothing more."""
    word = plain(typed)
    if word in TITLES or (len(typed) == 1 and typed.isupper() and typed != "I"):
        return True
    may_be_short = word in ABBREVIATIONS or re.fullmatch(r"(\d*[a-z]\.)+[a-z]", word)
    if may_be_short:
        return not following[0].isupper()
    return word in WITH_FULL_STOP and following[0].isdigit()


def _override(match: re.Match[str]) -> str | None:
    override: str | None = match["override"]
    if override is None:
        return match["spaced"] or None
    if not match["closed"]:
        raise TextError("bad_pronunciation", f'The "[" after "{match["word"]}" is never closed.')
    is_footnote = override.isdigit()
    return None if is_footnote else override


def _check_words(tokens: list[_Token]) -> None:
    for token in tokens:
        if len(plain(token.typed)) > MAX_WORD_LENGTH and token.typed.isascii():
            raise TextError(
                "text_not_english",
                f'"{token.typed[:20]}…" is longer than {MAX_WORD_LENGTH} letters. '
                "Are spaces missing?",
            )
        if not token.readings:
            raise TextError(
                "text_not_english", f'"{token.typed[:20]}" is not written in the English alphabet.'
            )
    unlisted = {
        word
        for word in {word for token in tokens for word in " ".join(token.readings).split()}
        if not is_listed(word)
    }
    # Names say nothing about the language round them.
    common = [token for token in tokens if not token.typed.istitle()]
    foreign = [
        token.typed
        for token in common
        if token.readings[0] in unlisted or token.readings[0] in FOREIGN_WORDS
    ]
    if len(set(foreign)) >= 3 and len(foreign) > len(common) / 2:
        examples = ", ".join(f'"{word}"' for word in list(dict.fromkeys(foreign))[:3])
        raise TextError(
            "text_not_english", f"Most of the text's words are not English, such as {examples}."
        )
    if len(unlisted) > MAX_UNLISTED_WORDS:
        raise TextError(
            "text_not_english",
            f"The text has {len(unlisted):,} words that are in no English dictionary, "
            f"and the limit is {MAX_UNLISTED_WORDS}.",
        )


def _text_word(token: _Token, weights: Path) -> TextWord:
    if token.override is None:
        pronunciations = pronounce(token.readings, weights)
    else:
        pronunciations = (_read_override(token, token.override),)
    readings = tuple(token.readings) or (plain(token.typed),)
    ends = token.ends_clause, token.ends_sentence
    return TextWord(token.typed, pronunciations, *ends, readings, token.override is not None)


def _read_override(token: _Token, override: str) -> Pronunciation:
    phones = tuple(override.upper().split())
    if not 0 < len(phones) <= MAX_WORD_LENGTH:
        raise TextError(
            "bad_pronunciation",
            f'The brackets after "{token.typed}" must hold 1 to {MAX_WORD_LENGTH} ARPAbet phones, '
            "as in wind[W AY1 N D].",
        )
    for phone in phones:
        if phone not in PHONES and not (phone[:-1] in VOWELS and phone[-1] in "012"):
            raise TextError(
                "bad_pronunciation",
                f'"{phone[:20]}", in the brackets after "{token.typed}", is not an ARPAbet phone. '
                "Put spaces between phones, as in wind[W AY1 N D].",
            )
    # Stress that was left out comes from the dictionary, or else goes unassessed.
    listed = [reading for reading in token.readings if all(map(is_listed, reading.split()))]
    for known in pronounce(listed):
        if tuple(map(without_stress, known)) == phones:
            return known
    return phones
