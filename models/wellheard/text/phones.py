"""The 39 ARPAbet phones of the CMU Pronouncing Dictionary."""

# fmt: off
IPA = {
    "AA": "ɑ", "AE": "æ", "AH": "ʌ", "AO": "ɔ", "AW": "aʊ", "AY": "aɪ", "B": "b", "CH": "tʃ",
    "D": "d", "DH": "ð", "EH": "ɛ", "ER": "ɝ", "EY": "eɪ", "F": "f", "G": "ɡ", "HH": "h",
    "IH": "ɪ", "IY": "i", "JH": "dʒ", "K": "k", "L": "l", "M": "m", "N": "n", "NG": "ŋ",
    "OW": "oʊ", "OY": "ɔɪ", "P": "p", "R": "ɹ", "S": "s", "SH": "ʃ", "T": "t", "TH": "θ",
    "UH": "ʊ", "UW": "u", "V": "v", "W": "w", "Y": "j", "Z": "z", "ZH": "ʒ",
}
# fmt: on
UNSTRESSED_IPA = {"AH0": "ə", "ER0": "ɚ"}

PHONES = tuple(IPA)
PHONE_INDEX = {phone: index for index, phone in enumerate(PHONES)}
SILENCE = len(PHONES)
"""The posteriorgram's last column, for every sound that is not speech."""
VOWELS = frozenset(phone for phone in PHONES if phone[0] in "AEIOU")
UNVOICED = {"B": "P", "D": "T", "DH": "TH", "G": "K", "JH": "CH", "V": "F", "Z": "S", "ZH": "SH"}
LIKE_PHONES = (
    VOWELS,
    {"S", "Z", "SH", "ZH", "TH", "DH", "F", "V", "CH", "JH", "HH"},
    {"P", "B", "T", "D", "K", "G", "CH", "JH", "TH", "DH"},
    {"M", "N", "NG", "L"},
    {"L", "R", "W", "Y", "V"},
    {"P", "B", "F", "V"},
)

type Pronunciation = tuple[str, ...]
"""Phones in order. A vowel may end in a stress digit: 1 primary, 2 secondary, 0 none."""


def without_stress(phone: str) -> str:
    return phone.rstrip("012")


def phone_index(phone: str) -> int:
    return PHONE_INDEX[without_stress(phone)]


def are_alike(one: str, other: str) -> bool:
    """Whether two phones are of a kind, so that one is often said for the other."""
    return any(one in group and other in group for group in LIKE_PHONES)


def to_ipa(phone: str) -> str:
    return UNSTRESSED_IPA.get(phone) or IPA[without_stress(phone)]


def vowel_places(phones: Pronunciation) -> list[int]:
    return [place for place, phone in enumerate(phones) if without_stress(phone) in VOWELS]


def main_stress(phones: Pronunciation) -> int | None:
    """The stressed syllable, from 0, if there are several syllables and just one main stress."""
    vowels = [phones[place] for place in vowel_places(phones)]
    stressed = [syllable for syllable, vowel in enumerate(vowels) if vowel.endswith("1")]
    return stressed[0] if len(vowels) > 1 and len(stressed) == 1 else None


def voiceless(phone: str) -> str:
    return UNVOICED.get(phone, phone)
