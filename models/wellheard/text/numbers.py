"""The usual ways to say a number, a year, a time, a date or a sum of money."""

import re
from collections.abc import Callable, Iterable
from itertools import product

type Readings = list[str]
"""Phrases of lower-case words, the most usual first."""

# fmt: off
ONES = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
    "nineteen",
]
TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
MONTHS = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
]
ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth",
    "nine": "ninth", "twelve": "twelfth",
}
# fmt: on
SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
SHORT_SCALES = {"k": "thousand", "m": "million", "bn": "billion", "b": "billion"}
LONGEST_NUMBER = 15
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "¥": ("yen", "yen", "", ""),
    "₹": ("rupee", "rupees", "", ""),
}
SIGNS = ("minus", "negative")
TEMPERATURE_SCALES = {"": [""], "c": ["celsius", "centigrade", "c."], "f": ["fahrenheit", "f."]}
CURRENCY = f"[{''.join(CURRENCIES)}]"
WHOLE = r"\d{1,3}(?:,\d{3})+|\d+"
AMOUNT = rf"(?:{WHOLE})(?:\.\d+)?|\.\d+"
MAX_READINGS = 10


def read_number(token: str) -> Readings:
    """Nothing, if the lower-case token is no number as a whole."""
    for pattern, read in FORMS:
        if (match := re.fullmatch(pattern, token)) and (readings := read(*match.groups())):
            return list(dict.fromkeys(readings))[:MAX_READINGS]
    return []


def join(*parts: Iterable[str]) -> Readings:
    """Each reading of each part, one after the other."""
    return [" ".join(filter(None, words)) for words in product(*parts)]


def cardinal(number: int, conjunction: str = "") -> str:
    if number < 20:
        return ONES[number]
    if number < 100:
        return TENS[number // 10] + (f" {ONES[number % 10]}" if number % 10 else "")
    name, size = next(scale for scale in SCALES.items() if number >= scale[1])
    count, rest = divmod(number, size)
    words = [cardinal(count, conjunction), name]
    if conjunction and 0 < rest < 100:
        words.append(conjunction)
    if rest:
        words.append(cardinal(rest, conjunction))
    return " ".join(words)


def ordinal(reading: str) -> str:
    *others, last = reading.split()
    return " ".join([*others, ORDINALS.get(last) or re.sub("y$", "ie", last) + "th"])


def _digit_by_digit(digits: str) -> Readings:
    reading = " ".join(ONES[int(digit)] for digit in digits)
    return [reading, reading.replace("zero", "oh")]


def read_digit_group(digits: str) -> Readings:
    """Part of a telephone number, which may also be said in pairs or as a number."""
    pairs = []
    if len(digits) % 2 == 0:
        pairs = [" ".join(_last_two_digits(int(pair)) for pair in re.findall("..", digits))]
    readings = _digit_string(digits) + pairs + _whole(digits)[:1]
    return list(dict.fromkeys(readings))[:MAX_READINGS]


def _digit_string(digits: str) -> Readings:
    """Digit by digit, or with "double five", "triple five" and "eight hundred"."""
    single = _digit_by_digit(digits)[0]
    doubles = re.sub(r"\b(\w+) \1\b", r"double \1", single)
    triples = re.sub(r"\b(\w+) \1 \1\b(?! \1)", r"triple \1", single)
    ways = [single, doubles, re.sub(r"(?<!triple )\b(\w+) \1\b", r"double \1", triples)]
    if digits.strip("0"):
        ways.append(re.sub(r"(?<!zero) zero zero$", " hundred", single))
        ways.append(re.sub(r"(?<!zero) zero zero zero$", " thousand", single))
    ways.append(re.sub(r"\bdouble (\w+) \1\b", r"\1 double \1", doubles))
    readings = [form for way in ways for form in (way, way.replace("zero", "oh"))]
    # Many say "oh" for the zero that starts a number, and "zero" for the rest.
    readings += [re.sub("^zero", "oh", single), ways[2].replace("triple", "treble")]
    return list(dict.fromkeys(readings))


def _quantity(digits: str) -> Readings:
    digits = digits.replace(",", "")
    if len(digits) > LONGEST_NUMBER:
        return _digit_by_digit(digits)
    number = int(digits)
    readings = [cardinal(number), cardinal(number, "and")]
    if number >= 100:
        readings += [re.sub("^one ", "a ", reading) for reading in reversed(readings)]
    if 1100 <= number < 10_000 and number % 100 == 0 and number % 1000:
        readings.append(f"{cardinal(number // 100)} hundred")
    return list(dict.fromkeys(readings))


def _last_two_digits(number: int) -> str:
    return cardinal(number) if number >= 10 else f"oh {ONES[number]}"


def _whole(digits: str) -> Readings:
    """A bare number may be a quantity, a year, or the name of a room or a bus."""
    if digits == "0":
        return ["zero", "oh", "nought"]
    if digits.startswith("0"):
        return _digit_string(digits)
    if "," in digits or len(digits) < 3:
        return _quantity(digits)
    if len(digits) > 4:
        return _quantity(digits) + _digit_string(digits)
    hundreds, rest = divmod(int(digits), 100)
    in_pairs = [f"{cardinal(hundreds)} {_last_two_digits(rest) if rest else 'hundred'}"]
    if not rest and hundreds % 10 == 0:
        return _quantity(digits)
    if 1100 <= int(digits) < 2100 and not 2000 < int(digits) < 2010:
        return in_pairs + _quantity(digits) + _digit_string(digits)
    return _quantity(digits) + in_pairs + _digit_string(digits)


def _amount(amount: str) -> Readings:
    whole, _, decimals = amount.partition(".")
    if not decimals:
        return _quantity(whole)
    before = _quantity(whole) if whole.strip("0") else ["zero", "", "nought", "oh"]
    return join(before, ["point"], dict.fromkeys(_digit_by_digit(decimals)))


def _money(symbol: str, amount: str, scale: str | None = None) -> Readings:
    unit, units, cent, cents = CURRENCIES[symbol]
    if scale:
        return join(_amount(amount), [SHORT_SCALES.get(scale, scale)], [units, unit])
    whole, _, decimals = amount.partition(".")
    if decimals and (len(decimals) != 2 or not cent):
        return join(_amount(amount), [units])
    large = _quantity(whole or "0")
    # The singular is for "a $5 bill".
    named = [f"one {unit}", f"a {unit}"] if whole == "1" else join(large, [units])
    change = int(decimals or 0)
    if not change:
        return named + join(large, [unit])
    small = f"{cardinal(change)} {cent if change == 1 else cents}"
    if not whole.strip("0"):
        return [small, *join([cardinal(change)], ["p."] if symbol == "£" else [])]
    bare = _last_two_digits(change)
    return [
        *join(named[:1], ["and"], [small]),
        *join(large[:1], [bare]),
        *join(named, [bare, small]),
        *join(named[1:], ["and"], [small]),
    ]


def _time(hours: str, minutes: str) -> Readings:
    hour, minute = int(hours), int(minutes)
    on_clock, coming = cardinal(hour % 12 or 12), cardinal((hour + 1) % 12 or 12)
    if minute == 0:
        return [f"{on_clock} o'clock", on_clock, *join([cardinal(hour)], ["hundred", ""])]
    readings = join([cardinal(hour), on_clock], [_last_two_digits(minute)])
    gap = min(minute, 60 - minute)
    if gap == 30:
        return [*readings, f"half past {on_clock}"]
    gaps = ["quarter", "a quarter"] if gap == 15 else [cardinal(gap), f"{cardinal(gap)} minutes"]
    if minute < 30:
        return readings + join(gaps, ["past", "after"], [on_clock])
    return readings + join(gaps, ["to"], [coming])


def _date(year: str, month: str, day: str) -> Readings:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return []
    name, nth = MONTHS[int(month) - 1], ordinal(cardinal(int(day)))
    return join([f"{name} {nth}", f"the {nth} of {name}"], _whole(year)[:2])


def _slashed_date(first: str, second: str, year: str) -> Readings:
    """Americans put the month first, and most others the day."""
    return _date(year, first, second) + _date(year, second, first)


def _fraction(top: str, bottom: str) -> Readings:
    above, below = int(top), int(bottom)
    plain = join([cardinal(above)], ["over", "out of", ""], [cardinal(below)])
    if not 0 < above < below:
        return plain[::-1]
    names = {2: ["half"], 4: ["quarter", "fourth"]}.get(below, [ordinal(cardinal(below))])
    if above == 1:
        return join(["one", "a", ""], names) + plain
    return join([cardinal(above)], [f"{name}s" for name in names]) + plain


def _mixed_fraction(whole: str, top: str, bottom: str) -> Readings:
    return join(_quantity(whole)[:1], ["and"], _fraction(top, bottom))


def _decade(digits: str) -> Readings:
    return [re.sub("y$", "ie", reading) + "s" for reading in _whole(digits)]


def _range(start: str, end: str) -> Readings:
    """Also the score of a game."""
    starts, ends = read_number(start)[:2], read_number(end)[:2]
    readings = join(starts, ["to"], ends) + join(starts[:1], [""], ends[:1])
    if (start + end).isdigit():
        readings += _digit_by_digit(start + end)
    return readings


def _temperature(sign: str, amount: str, scale: str) -> Readings:
    first, *others = _amount(amount)
    degrees = "degree" if amount == "1" else "degrees"
    name, *other_names = TEMPERATURE_SCALES[scale]
    units = [f"{degrees} {name}".strip(), degrees, name, "", *join([degrees], other_names)]
    readings = join([first], units) + join(others, units[:2])
    if not sign:
        return readings
    usual = join(SIGNS, readings[:2]) + join([first], [degrees, ""], ["below zero"])
    return usual + join(SIGNS[:1], readings[2:])


def _ratio(first: str, second: str) -> Readings:
    return join(_whole(first)[:1], ["to", ""], _whole(second)[:1])


def _version(numbers: str) -> Readings:
    parts = [_whole(number)[0] for number in numbers.split(".")]
    return [" point ".join(parts), " dot ".join(parts)]


SCALE = "|".join([*SCALES, *SHORT_SCALES])
RANGE_END = rf"{CURRENCY}?\d[\d,.:]*"
FORMS: list[tuple[str, Callable[..., Readings]]] = [
    (f"({WHOLE})", _whole),
    (f"({AMOUNT})", _amount),
    (f"-({AMOUNT})", lambda amount: join(SIGNS, _amount(amount))),
    (f"(-?)({AMOUNT})°([cf]?)", _temperature),
    (f"({WHOLE})(?:st|nd|rd|th)", lambda digits: list(map(ordinal, _quantity(digits)))),
    (r"(\d{1,3}0)'?s", _decade),
    (f"({CURRENCY}) ?({AMOUNT})(?: ?({SCALE}))?", _money),
    (f"({AMOUNT})({CURRENCY})", lambda amount, symbol: _money(symbol, amount)),
    (r"([01]?\d|2[0-4]):([0-5]\d)", _time),
    (r"(\d{4})-(\d\d)-(\d\d)", _date),
    (r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)", _slashed_date),
    (r"(\d{1,3})/(\d{1,3})", _fraction),
    (r"(\d{1,3}) (\d)/(\d)", _mixed_fraction),
    (r"(\d+):(\d+)", _ratio),
    (r"(\d+(?:\.\d+){2,})", _version),
    (r"(\d+(?:-\d+){2,})", lambda digits: _digit_string(digits.replace("-", ""))),
    (f"({RANGE_END})-({RANGE_END})", _range),
]
