"""Advice on sounds, ranked by how much each fault matters to a listener."""

from collections import Counter

from wellheard.advice.faults import ENDINGS, EXTRAS, Fault, Pattern, find_patterns
from wellheard.advice.suggestion import WORTH_SAYING, Attempt, Headroom, Suggestion, examples, quote
from wellheard.advice.tips import SCHWA, TIPS, VOICED_ENDING
from wellheard.report import Advice, Word
from wellheard.text.functional_load import FunctionalLoad
from wellheard.text.phones import UNSTRESSED_IPA

# Above this, a fault that every listener would see past is an accent, and earns no advice.
NATIVE_LIKE_ACCURACY = 90
SURELY_UNDERSTOOD = 90
# The experts' 7 of 10, and below: some words are hard to understand.
UNCLEAR_BELOW = 75
# No sound's share of the score may put it before a word that would be missed.
LARGEST_GAIN = 1.4
EXTRAS_TIP = "Say the sounds slowly, one by one, then speed up without adding any."
ENDINGS_TIP = "Say the last sound of each word."
COPY_TIP = "Listen to a clear speaker, and copy them closely."
READ_A_TEXT = Advice(
    code="clear_words",
    message="We may not have heard every word right, so we cannot say which sounds to practise. "
    "Next, read a short text aloud, and we can point to them.",
    headline="Some words were hard to hear.",
    tip="Read a short text aloud. Then we can show you which sounds to practise.",
)


def sound_advice(
    attempt: Attempt, headroom: Headroom, functional_load: FunctionalLoad
) -> list[Suggestion]:
    words, available = attempt.words, min(LARGEST_GAIN, headroom.group_gain("phonological"))
    # Where another word was heard, the advice names that word, and no one sound is to blame.
    blamable = [at for at in attempt.quotable if not words[at].heard_as]
    patterns = find_patterns(words, blamable, functional_load)
    total = sum(pattern.weight for pattern in patterns)
    # One garbled word gets one piece of advice, on the fault in it that matters most.
    by_examples: dict[tuple[int, ...], Suggestion] = {}
    for pattern in sorted(patterns, key=lambda pattern: -pattern.weight):
        if _is_convincing(pattern, attempt):
            gain = max(available, WORTH_SAYING) * pattern.weight / total
            advice = _describe(pattern, words)
            by_examples.setdefault(tuple(advice.words), Suggestion(gain, advice))
    if by_examples:
        return list(by_examples.values())
    if attempt.is_guessed:
        return [Suggestion(available, READ_A_TEXT)]
    is_unclear = attempt.scripted and attempt.measures["phone_accuracy"] < UNCLEAR_BELOW
    if is_unclear and blamable and not any(words[at].error for at in attempt.said):
        return [Suggestion(available, _least_clear(words, blamable))]
    return []


def _is_convincing(pattern: Pattern, attempt: Attempt) -> bool:
    if attempt.measures["phone_accuracy"] < NATIVE_LIKE_ACCURACY:
        return pattern.is_habit or (pattern.is_serious and not attempt.is_guessed)
    worst = attempt.words[pattern.faults[0].position]
    is_in_doubt = (worst.understood or 0) < SURELY_UNDERSTOOD
    return pattern.is_serious and (is_in_doubt or 2 * len(pattern.faults) > pattern.chances)


def _describe(pattern: Pattern, words: list[Word]) -> Advice:
    faults = [fault for fault in pattern.faults if fault.is_serious] or pattern.faults
    if pattern.kind == EXTRAS:
        advice = _no_extra_sounds(faults, words)
    elif pattern.kind == ENDINGS:
        advice = _finish_words(faults, words)
    else:
        advice = _practise_sound(faults[0].phone.phone, pattern.faults, faults, words)
    how_often = (
        f"This happened in {len(pattern.faults)} of {pattern.chances} tries, so it may be a habit."
        if pattern.is_habit
        else "We heard this only once, so it may be a slip."
        if len(pattern.faults) == 1
        else "This happened now and then."
    )
    certainty = {
        "message": f"{advice.message} {how_often} {advice.tip}",
        "severity": faults[0].phone.severity,
        "habit": pattern.is_habit,
    }
    return advice.model_copy(update=certainty)


def _no_extra_sounds(faults: list[Fault], words: list[Word]) -> Advice:
    shown = examples(words, (fault.position for fault in faults))
    return Advice(
        code=EXTRAS,
        message=f"An extra sound slipped into {quote(words, shown)}.",
        words=shown,
        headline=f"Do not add a sound to {quote(words, shown[:1])}.",
        tip=EXTRAS_TIP,
        heard=faults[0].phone.heard,
    )


def _finish_words(faults: list[Fault], words: list[Word]) -> Advice:
    worst, shown = faults[0], examples(words, (fault.position for fault in faults))
    message = (
        f"Finish the ends of your words. In {quote(words, [worst.position])}, "
        f"the /{worst.phone.ipa}/ was hard to hear."
    )
    if others := [position for position in shown if position != worst.position]:
        message += f" Practise with {quote(words, others)} too."
    return Advice(
        code=ENDINGS,
        message=message,
        phone=worst.phone.phone,
        words=shown,
        headline=f"Say the end of {quote(words, [worst.position])}.",
        tip=ENDINGS_TIP,
    )


def _practise_sound(
    phone: str, faults: list[Fault], worst: list[Fault], words: list[Word]
) -> Advice:
    """Quotes only the words with the commonest fault, so that the sentence is true of each."""
    [((ipa, heard), _)] = Counter((each.phone.ipa, each.phone.heard) for each in worst).most_common(
        1
    )
    alike = [fault for fault in faults if (fault.phone.ipa, fault.phone.heard) == (ipa, heard)]
    shown = examples(words, (fault.position for fault in alike))
    tip = SCHWA if ipa == UNSTRESSED_IPA["AH0"] else TIPS[phone]
    outcome = "was hard to make out"
    if heard:
        degree = "more" if alike[0].is_serious else "a little"
        outcome = (
            f'sounded {degree} like /{alike[0].phone.heard_ipa}/, as in "{TIPS[heard].example}"'
        )
    return Advice(
        code="sound",
        message=f'Practise the sound /{ipa}/, as in "{tip.example}". '
        f"In {quote(words, shown)}, it {outcome}.",
        phone=phone,
        words=shown,
        headline=f"Practise the sound /{ipa}/ in {quote(words, shown[:1])}.",
        tip=VOICED_ENDING if all(fault.is_devoiced_ending for fault in alike) else tip.how,
        heard=heard,
    )


def _least_clear(words: list[Word], positions: list[int]) -> Advice:
    shown = examples(
        words, sorted(positions, key=lambda at: (words[at].score, -len(words[at].phones)))
    )
    return Advice(
        code="clear_words",
        message=f"No one sound stands out, but {quote(words, shown)} could be clearer. {COPY_TIP}",
        words=shown,
        headline=f"Say {quote(words, shown[:1])} more clearly.",
        tip=COPY_TIP,
    )
