"""Words and reports with known faults, for testing what is made from a report."""

from wellheard.advice.ranking import advise
from wellheard.report import Pause, Phone, Report, Scores, Stress, Word
from wellheard.scoring.intelligibility import words_are_guessed
from wellheard.scoring.regression import default_regression
from wellheard.text.functional_load import FunctionalLoad
from wellheard.text.phones import IPA, to_ipa, without_stress
from wellheard.text.words import read_text

PHONE_S = 0.08

REGRESSION = default_regression()
FUNCTIONAL_LOAD = FunctionalLoad()
NATIVE = {term.measure: sum(term.native_range) / 2 for term in REGRESSION.terms}


def sample_report(
    text,
    faults=None,
    omitted=(),
    repeated=(),
    stressed=None,
    pauses=None,
    heard_as=None,
    fault_score=10,
    scripted=True,
    **measures,
):
    """A native's reading, but for what is given. Each argument names words of the text.

    `faults` maps (word, phone) to what was heard, or to None if it was dropped; `stressed` maps a
    word to the syllable that was stressed; `pauses` maps a word to the seconds of silence after it;
    `heard_as` maps a word to another, or to None if it was only missed. A fault is serious
    under 70.
    """
    text_words = read_text(text)
    words, silences, now = [], [], 0.2
    for typed in text_words:
        name, pronunciation = typed.text, typed.pronunciations[0]
        if name in omitted:
            words.append(
                Word(text=name, start_s=None, end_s=None, score=0, error="omitted", phones=[])
            )
            continue
        start, phones = now, []
        for symbol in pronunciation:
            phones.append(_phone(name, symbol, now, faults or {}, fault_score))
            now = phones[-1].end_s
        digits = [symbol[-1] for symbol in pronunciation if symbol[-1].isdigit()]
        stress = None
        if len(digits) > 1:
            expected = digits.index("1") + 1
            stress = Stress(expected=expected, heard=(stressed or {}).get(name, expected))
        is_missed = name in (heard_as or {})
        is_serious = any(phone.severity == "serious" for phone in phones)
        words.append(
            Word(
                text=name,
                start_s=start,
                end_s=now,
                score=sum(phone.score for phone in phones) // len(phones),
                error="mispronounced" if is_missed or is_serious else None,
                understood=20 if is_missed else 80 if is_serious else 98,
                heard_as=(heard_as or {}).get(name),
                stress=stress,
                phones=phones,
            )
        )
        if name in repeated:
            again = {"start_s": now, "end_s": now + 0.4, "error": "inserted", "repeated": True}
            words.append(Word(text=name, score=0, phones=[], **again))
            now += 0.4
        if seconds := (pauses or {}).get(name):
            silences.append(Pause(start_s=now, end_s=now + seconds))
            now += seconds
    understood = measures.get("phone_accuracy", NATIVE["words_understood"])
    measures = NATIVE | {"words_understood": understood} | measures
    rating = REGRESSION.apply(measures, REGRESSION.extractor) if len(text_words) > 2 else None
    return Report(
        status="scored",
        duration_s=round(now + 0.2, 2),
        transcript=text,
        words_guessed=words_are_guessed(measures, scripted),
        comprehensibility=rating,
        scores=Scores(overall=71, accuracy=68, fluency=80, prosody=74, completeness=100),
        words=words,
        pauses=silences,
        advice=advise(
            words,
            silences,
            rating,
            measures,
            text=text_words,
            regression=REGRESSION,
            functional_load=FUNCTIONAL_LOAD,
            scripted=scripted,
        ),
        measures=measures,
    )


def _phone(word, symbol, start, faults, fault_score):
    phone = without_stress(symbol)
    fields = {"phone": phone, "ipa": to_ipa(symbol), "start_s": start}
    if (word, phone) not in faults:
        return Phone(**fields, end_s=round(start + PHONE_S, 2), score=95)
    fields["severity"] = "serious" if fault_score < 70 else "slight"
    if (heard := faults[word, phone]) is None:
        return Phone(**fields, end_s=start, score=fault_score, error="deleted")
    wrong = {"error": "substituted", "heard": heard, "heard_ipa": IPA[heard]}
    return Phone(**fields, end_s=round(start + PHONE_S, 2), score=fault_score, **wrong)


def learner_report():
    return sample_report(
        "I think the children really found bugs under the old table.",
        faults={("think", "TH"): "S", ("really", "R"): "L", ("bugs", "Z"): None},
        omitted=["old"],
        repeated=["found"],
        stressed={"table": 2},
        pauses={"children": 0.9},
        phone_accuracy=62,
        fluency=70,
        prosody=84,
    )
