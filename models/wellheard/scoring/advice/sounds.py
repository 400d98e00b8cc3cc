"""Advice on sounds, ranked by how much each fault matters to a listener."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from wellheard.phones.inventory import IPA, UNSTRESSED_IPA, VOWELS
from wellheard.report import Advice, Phone, Word
from wellheard.scoring.advice.sound_tips import SCHWA, TIPS
from wellheard.scoring.advice.suggestion import (
    HABIT,
    WORTH_SAYING,
    Headroom,
    Suggestion,
    examples,
    quote,
    said_from_text,
)
from wellheard.scoring.functional_load import functional_load

ENDINGS, EXTRAS = "word_endings", "extra_sounds"
# Listeners lean on stressed vowels, and an added sound seldom makes another word.
WEAK_VOWEL_WEIGHT = 0.5
EXTRA_SOUND_LOAD = 0.3


@dataclass(frozen=True)
class _Fault:
    position: int
    phone: Phone

    @property
    def weight(self) -> float:
        phone = self.phone
        if phone.error == "inserted":
            return EXTRA_SOUND_LOAD
        heard = None if phone.heard == phone.phone else phone.heard
        weight = functional_load(phone.phone, heard) * (1 - phone.score / 200)
        return weight * WEAK_VOWEL_WEIGHT if phone.ipa in UNSTRESSED_IPA.values() else weight


def sound_advice(words: list[Word], headroom: Headroom) -> list[Suggestion]:
    available = headroom.group_gain("phonological")
    faults, chances = _find_faults(words)
    total = sum(fault.weight for group in faults.values() for fault in group)
    suggestions = []
    for kind, group in faults.items():
        if available < WORTH_SAYING and len(group) < HABIT * chances[kind]:
            continue
        share = sum(fault.weight for fault in group) / total
        worst_first = sorted(group, key=lambda fault: fault.phone.score)
        advice = _describe(kind, worst_first, words)
        suggestions.append(Suggestion(max(available, WORTH_SAYING) * share, advice))
    if not suggestions and available >= WORTH_SAYING and said_from_text(words):
        suggestions.append(Suggestion(available, _least_clear(words)))
    return suggestions


def _find_faults(words: list[Word]) -> tuple[dict[str, list[_Fault]], Counter[str]]:
    """By kind (a phone, ENDINGS or EXTRAS): the faults, and the chances there were to make one."""
    faults = defaultdict(list)
    chances: Counter[str] = Counter()
    for position in said_from_text(words):
        phones = words[position].phones
        chances[EXTRAS] += 1
        vowel_places = [
            place
            for place, phone in enumerate(phones)
            if phone.phone in VOWELS and phone.error != "inserted"
        ]
        for place, phone in enumerate(phones):
            if phone.error == "inserted":
                faults[EXTRAS].append(_Fault(position, phone))
                continue
            chances[phone.phone] += 1
            is_ending = bool(vowel_places) and place > vowel_places[-1]
            if phone.error:
                kind = ENDINGS if is_ending and phone.error == "deleted" else phone.phone
                faults[kind].append(_Fault(position, phone))
    dropped = {fault.phone.phone for fault in faults.get(ENDINGS, [])}
    chances[ENDINGS] = sum(chances[phone] for phone in dropped)
    return faults, chances


def _describe(kind: str, faults: list[_Fault], words: list[Word]) -> Advice:
    if kind not in (ENDINGS, EXTRAS):
        return _practise_sound(faults, words)
    shown = examples(words, (fault.position for fault in faults))
    if kind == EXTRAS:
        message = (
            f"An extra sound slipped into {quote(words, shown)}. "
            "Say the sounds slowly, one by one, then speed up without adding any."
        )
        return Advice(code=kind, message=message, words=shown)
    worst = faults[0]
    message = (
        f"Finish the ends of your words. In {quote(words, [worst.position])}, "
        f"the /{worst.phone.ipa}/ was hard to hear."
    )
    if others := [position for position in shown if position != worst.position]:
        message += f" Practise with {quote(words, others)} too."
    return Advice(code=kind, message=message, phone=worst.phone.phone, words=shown)


def _practise_sound(faults: list[_Fault], words: list[Word]) -> Advice:
    """Quotes only the words with the commonest fault, so that the sentence is true of each."""
    outcomes = [(fault.phone.ipa, fault.phone.heard) for fault in faults]
    ipa, heard = commonest = Counter(outcomes).most_common(1)[0][0]
    alike = [fault for fault, outcome in zip(faults, outcomes, strict=True) if outcome == commonest]
    shown = examples(words, (fault.position for fault in alike))
    phone = faults[0].phone.phone
    tip = SCHWA if ipa == UNSTRESSED_IPA["AH0"] else TIPS[phone]
    if heard and heard != phone:
        outcome = f'sounded more like /{IPA[heard]}/, as in "{TIPS[heard].example}"'
    else:
        outcome = "was hard to make out"
    message = (
        f'Practise the sound /{ipa}/, as in "{tip.example}". '
        f"In {quote(words, shown)}, it {outcome}. {tip.how}"
    )
    return Advice(code="sound", message=message, phone=phone, words=shown)


def _least_clear(words: list[Word]) -> Advice:
    def points_lost(position: int) -> float:
        phones = words[position].phones
        return sum((100 - phone.score) * functional_load(phone.phone) for phone in phones)

    shown = examples(words, sorted(said_from_text(words), key=points_lost, reverse=True))
    message = (
        "No one sound stands out, but some words could be clearer. "
        f"Start with {quote(words, shown)}: listen to a model and copy it closely."
    )
    return Advice(code="clear_words", message=message, words=shown)
