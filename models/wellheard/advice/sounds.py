"""Advice on sounds, ranked by how much each fault matters to a listener."""

from collections import Counter

from wellheard.advice.faults import ENDINGS, EXTRAS, Fault, Pattern, find_patterns
from wellheard.advice.suggestion import (
    WORTH_SAYING,
    Attempt,
    Headroom,
    Suggestion,
    examples,
    quote,
)
from wellheard.advice.tips import SCHWA, TIPS, VOICED_ENDING
from wellheard.report import Advice, Word
from wellheard.text.functional_load import FunctionalLoad
from wellheard.text.phones import IPA, UNSTRESSED_IPA

WORDS_IN_A_HABIT = 2
WORDS_IN_A_HABIT_IF_GUESSED = 3
# The experts' 7 of 10, and below: some words are hard to understand.
UNCLEAR_BELOW = 75
READ_A_TEXT = (
    "We may not have heard every word right, so we cannot say which sounds to practise. "
    "Next, read a short text aloud, and we can point to them."
)


def sound_advice(
    attempt: Attempt, headroom: Headroom, functional_load: FunctionalLoad
) -> list[Suggestion]:
    available = headroom.group_gain("phonological")
    patterns = find_patterns(attempt.words, attempt.quotable, functional_load)
    total = sum(pattern.weight for pattern in patterns)
    is_only_fault = sum(len(pattern.faults) for pattern in patterns) == 1
    # One garbled word gets one piece of advice, on the fault in it that matters most.
    by_examples: dict[tuple[int, ...], Suggestion] = {}
    for pattern in sorted(patterns, key=lambda pattern: -pattern.weight):
        share = pattern.weight / total
        is_worth_saying = available * share >= WORTH_SAYING or pattern.is_frequent
        if is_worth_saying and _is_convincing(pattern, attempt, is_only_fault):
            gain = max(available, WORTH_SAYING) * share
            advice = _describe(pattern, attempt.words)
            by_examples.setdefault(tuple(advice.words), Suggestion(gain, advice))
    if by_examples:
        return list(by_examples.values())
    if attempt.is_guessed:
        return [Suggestion(available, Advice(code="clear_words", message=READ_A_TEXT))]
    if available < WORTH_SAYING or not attempt.scripted:
        return []
    unclear = [at for at in attempt.quotable if attempt.words[at].error]
    if not unclear and attempt.measures["phone_accuracy"] < UNCLEAR_BELOW:
        unclear = attempt.quotable
    return (
        [Suggestion(available, _least_clear(attempt.words, unclear, functional_load))]
        if unclear
        else []
    )


def _is_convincing(pattern: Pattern, attempt: Attempt, is_only_fault: bool) -> bool:
    if attempt.is_guessed:
        return pattern.is_habit(WORDS_IN_A_HABIT_IF_GUESSED)
    worst = pattern.faults[0]
    if not worst.is_slight or pattern.is_habit(WORDS_IN_A_HABIT):
        return True
    # A good speaker's "sink" for "think" keeps a high score, as the experts would let it pass.
    return is_only_fault and pattern.is_frequent and worst.is_another_consonant


def _describe(pattern: Pattern, words: list[Word]) -> Advice:
    if pattern.kind not in (ENDINGS, EXTRAS):
        return _practise_sound(pattern.faults, words)
    shown = examples(words, (fault.position for fault in _plainest(pattern.faults)))
    if pattern.kind == EXTRAS:
        message = (
            f"An extra sound slipped into {quote(words, shown)}. "
            "Say the sounds slowly, one by one, then speed up without adding any."
        )
        return Advice(code=EXTRAS, message=message, words=shown)
    worst = pattern.faults[0]
    message = (
        f"Finish the ends of your words. In {quote(words, [worst.position])}, "
        f"the /{worst.phone.ipa}/ was hard to hear."
    )
    if others := [position for position in shown if position != worst.position]:
        message += f" Practise with {quote(words, others)} too."
    return Advice(code=ENDINGS, message=message, phone=worst.phone.phone, words=shown)


def _plainest(faults: list[Fault]) -> list[Fault]:
    return [fault for fault in faults if not fault.is_slight] or faults


def _practise_sound(faults: list[Fault], words: list[Word]) -> Advice:
    """Quotes only the words with the commonest fault, so that the sentence is true of each."""
    outcomes = Counter((fault.phone.ipa, fault.phone.heard) for fault in _plainest(faults))
    [((ipa, heard), _)] = outcomes.most_common(1)
    alike = [fault for fault in faults if (fault.phone.ipa, fault.phone.heard) == (ipa, heard)]
    shown = examples(words, (fault.position for fault in alike))
    phone = faults[0].phone.phone
    tip = SCHWA if ipa == UNSTRESSED_IPA["AH0"] else TIPS[phone]
    how = VOICED_ENDING if all(fault.is_devoiced_ending for fault in alike) else tip.how
    if heard and heard != phone:
        degree = "a little" if alike[0].is_slight else "more"
        outcome = f'sounded {degree} like /{IPA[heard]}/, as in "{TIPS[heard].example}"'
    else:
        outcome = "was hard to make out"
    message = (
        f'Practise the sound /{ipa}/, as in "{tip.example}". '
        f"In {quote(words, shown)}, it {outcome}. {how}"
    )
    return Advice(code="sound", message=message, phone=phone, words=shown)


def _least_clear(
    words: list[Word], positions: list[int], functional_load: FunctionalLoad
) -> Advice:
    def points_lost(position: int) -> float:
        phones = words[position].phones
        return sum((100 - phone.score) * functional_load(phone.phone) for phone in phones)

    shown = examples(words, sorted(positions, key=points_lost, reverse=True))
    message = (
        f"No one sound stands out, but {quote(words, shown)} could be clearer. "
        "Listen to a clear speaker, and copy them closely."
    )
    return Advice(code="clear_words", message=message, words=shown)
