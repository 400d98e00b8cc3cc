"""From one typed word to the plain words that a reader might say for it."""

import re
import unicodedata
from itertools import islice, product

from wellheard.text.lexicon import is_listed
from wellheard.text.numbers import (
    AMOUNT,
    CURRENCIES,
    CURRENCY,
    MAX_READINGS,
    MONTHS,
    SIGNS,
    Readings,
    cardinal,
    join,
    ordinal,
    read_number,
)

# fmt: off
TITLES = {
    "mr": "mister", "mrs": "mrs", "ms": "ms", "dr": "doctor|drive", "prof": "professor|prof",
    "st": "saint|street", "mt": "mount", "capt": "captain", "lt": "lieutenant", "sgt": "sergeant",
    "vs": "versus|v. s.", "e.g": "e. g.|for example", "i.e": "i. e.|that is",
    "approx": "approximately", "cf": "compare|c. f.",
}
"""Abbreviations that lead on to another word, so that their full stop ends no sentence."""
ABBREVIATIONS = TITLES | {
    "etc": "et cetera", "jr": "junior", "sr": "senior", "ave": "avenue|ave", "rd": "road",
    "blvd": "boulevard", "dept": "department", "govt": "government", "ltd": "limited",
    "inc": "inc|incorporated", "feb": "february|feb", "aug": "august", "sept": "september",
    "oct": "october", "nov": "november", "apr": "april", "tues": "tuesday", "thurs": "thursday",
    "fri": "friday", "ok": "okay", "ph.d": "p. h. d.", "pm": "p. m.",
    "&": "and", "+": "plus", "=": "equals", "@": "at", "%": "percent", "×": "times",
    "÷": "divided by", "°": "degrees|degree", "°c": "degrees celsius|degrees|degrees c.|celsius",
    "°f": "degrees fahrenheit|degrees|degrees f.", "#": "number|hashtag", "¢": "cents|cent",
} | {symbol: f"{names[1]}|{names[0]}" for symbol, names in CURRENCIES.items()}
WITH_FULL_STOP = {
    "no": "number", "co": "company", "corp": "corporation", "gen": "general", "col": "colonel",
    "rev": "reverend", "gov": "governor", "sen": "senator", "fig": "figure", "vol": "volume",
    "p": "page", "pp": "pages", "jan": "january", "mar": "march", "jun": "june", "jul": "july",
    "sep": "september", "dec": "december", "mon": "monday", "tue": "tuesday", "wed": "wednesday",
    "thu": "thursday", "sat": "saturday", "sun": "sunday",
}
"""Words in their own right, which may be abbreviations where a full stop and more text follow."""
UNITS = {
    "km": "kilometers|kilometer|k.", "m": "meters|meter|million|m.", "cm": "centimeters|centimeter",
    "mm": "millimeters|millimeter", "kg": "kilograms|kilogram|kilos", "g": "grams|gram|g.",
    "mg": "milligrams|milligram", "l": "liters|liter|l.", "ml": "milliliters|milliliter",
    "lb": "pounds|pound", "lbs": "pounds", "oz": "ounces|ounce", "ft": "feet|foot",
    "mi": "miles|mile", "mph": "miles per hour|miles an hour|m. p. h.",
    "kph": "kilometers per hour|k. p. h.", "km/h": "kilometers per hour|kilometers an hour",
    "h": "hours|hour|h.", "hr": "hours|hour", "hrs": "hours", "min": "minutes|minute",
    "mins": "minutes", "sec": "seconds|second", "gb": "gigabytes|gigabyte|g. b.",
    "mb": "megabytes|megabyte|m. b.", "k": "k.|thousand", "bn": "billion", "p": "p.|pence",
    "am": "a. m.", "x": "times|x.",
}
"""What these mean after a number."""
UNMARKED = {
    "dont": "don't", "wont": "won't", "cant": "can't", "im": "i'm", "ive": "i've", "em": "'em",
    "youre": "you're", "theyre": "they're", "theyve": "they've", "youve": "you've",
    "isnt": "isn't", "arent": "aren't", "wasnt": "wasn't", "werent": "weren't", "didnt": "didn't",
    "doesnt": "doesn't", "hasnt": "hasn't", "havent": "haven't", "couldnt": "couldn't",
    "wouldnt": "wouldn't", "shouldnt": "shouldn't", "goin": "goin'", "doin": "doin'",
}
"""Contractions whose apostrophe was left out, or taken for a quotation mark."""
PLAIN = str.maketrans({
    "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i",
    "ħ": "h", "’": "'", "‘": "'", "ʼ": "'", "ʻ": "'", "`": "'", "´": "'", "′": "'",
    "‐": "-", "‑": "-", "–": "-", "−": "-", "⁄": "/", "℃": "°c", "℉": "°f",
})
# fmt: on
ROMAN_ONES = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
ROMAN_NUMERALS = {"x" * (number // 10) + ROMAN_ONES[number % 10]: number for number in range(2, 40)}
LONGEST_SPELT_WORD = 3
LONGEST_ACRONYM = 6
PART = re.compile(
    rf"{CURRENCY}?(?:\d+:\d\d|{AMOUNT})(?:(?:st|nd|rd|th|'?s)\b)?|°?[a-z']+|[^-/:,\s]"
)


def plain(typed: str) -> str:
    """In lower case, without accents, and with one kind of apostrophe and hyphen."""
    spaced = re.sub(r"(?<=\d)(?=[¼-¾⅓-⅞])", " ", typed.lower().translate(PLAIN))
    spaced = re.sub(r"º(?=[cf]\b)", "°", spaced)  # Many keyboards have only the ordinal sign.
    decomposed = unicodedata.normalize("NFKD", spaced).translate(PLAIN)
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


def read_word(
    word: str, *, before: str = "", after: str = "", capitals: bool = False, dotted: bool = False
) -> Readings:
    """The readings of a `plain` word between two others.

    `capitals` says that it stands out in capitals from its text, and `dotted` that a full stop
    follows it.
    """
    if before[-1:].isdigit() and word in UNITS:
        return UNITS[word].split("|") + (["am"] if word == "am" else [])
    if word in ABBREVIATIONS:
        return ABBREVIATIONS[word].split("|")
    if dotted and after and word in WITH_FULL_STOP and (word != "no" or after[0].isdigit()):
        return [word, WITH_FULL_STOP[word]][:: -1 if after[0].isdigit() else 1]
    if re.fullmatch(r"(?:[a-z]\.)+[a-z]", word):
        return [_spelt(word)]
    if re.fullmatch("[a-z][a-z']*", word):
        return _letters(word, capitals)
    if re.fullmatch(r"\d\d?\.[0-5]\d", word) and after.replace(".", "") in ("am", "pm"):
        return read_number(word.replace(".", ":"))
    if clock := re.fullmatch(r"([\d:.]+)([ap])\.?m", word):
        return join(read_word(clock[1], after="am"), [f"{clock[2]}. m."])
    if readings := read_number(word):
        return _as_day(word, before, after) + readings
    if is_listed(word):
        return [word]
    if word.startswith("-"):
        return join(SIGNS, read_word(word[1:], capitals=capitals))[:MAX_READINGS]
    return _in_parts(word, capitals)


def _spelt(word: str) -> str:
    return " ".join(f"{letter}." for letter in word if letter.isalpha())


def _letters(word: str, capitals: bool) -> Readings:
    if word in ROMAN_NUMERALS and (capitals or not is_listed(word)):
        number = cardinal(ROMAN_NUMERALS[word])
        readings = [number, f"the {ordinal(number)}", _spelt(word)]
        return readings[::-1] if len(word) == 1 else readings
    if word in UNMARKED:
        return [UNMARKED[word], word]
    if not capitals:
        return [word]
    if is_listed(word):
        return [word, _spelt(word)] if len(word) <= LONGEST_SPELT_WORD else [word]
    return [_spelt(word), word] if len(word) <= LONGEST_ACRONYM else [word]


def _as_day(word: str, before: str, after: str) -> Readings:
    """Beside a month, "5" and "5th" are also "the fifth" and "the fifth of"."""
    day = re.fullmatch(r"([0-2]?[1-9]|[123]0|31)(?:st|nd|rd|th)?", word)
    if not day:
        return []
    nth = [ordinal(cardinal(int(day[1])))]
    if _is_month(before):
        return join(["", "the"], nth)
    if _is_month(after):
        return join(["the", ""], nth, ["of", ""])
    return []


def _is_month(word: str) -> bool:
    return any(word in (month, month[:3]) for month in MONTHS) or word == "sept"


def _in_parts(word: str, capitals: bool) -> Readings:
    """A compound, a code or an address, such as "well-known", "5km", "B12" or "example.com"."""
    parts = [part.strip("'") for part in PART.findall(word) if part.strip("'")]
    readings = [
        ["dot"] if part == "." else _part(part, before, capitals)
        for before, part in zip(["", *parts], parts, strict=False)
    ]
    return [" ".join(words) for words in islice(product(*readings), MAX_READINGS)]


def _part(part: str, before: str, capitals: bool) -> Readings:
    if part in ABBREVIATIONS or re.fullmatch("[a-z']+", part):
        return read_word(part, before=before, capitals=capitals)
    return read_number(part) or (["degrees"] if part.startswith("°") else [])
