"""A report as Azure's recognition results. Every score is the report's own, on Azure's scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any

from wellheard.report import Phone, Report, Word
from wellheard.text.phones import IPA
from wellheard.text.profanity import mask_profanity
from wellheard_app.compat.azure.messages import ticks
from wellheard_app.compat.azure.options import Grading, Options
from wellheard_app.compat.azure.prosody import feedback
from wellheard_app.compat.azure.words import PlacedWord, place_words

type Document = dict[str, Any]

PHRASE_PAUSE_S = 1.0
STATUSES = {"no_speech": "InitialSilenceTimeout", "too_noisy": "BabbleTimeout"}
ERROR_TYPES = {
    None: "None",
    "mispronounced": "Mispronunciation",
    "omitted": "Omission",
    "inserted": "Insertion",
}


@dataclass(frozen=True)
class Scored:
    assessment_id: str
    report: Report


def describe(
    scored: Scored, options: Options, start_s: float = 0, is_last: bool = True, flat: bool = False
) -> list[Document]:
    """One phrase or, in continuous recognition, one for each stretch between long pauses.

    `start_s` is where the recording starts in the client's stream. The REST route's scores are
    `flat`, where the SDK's are each in a `PronunciationAssessment` object.
    """
    report = scored.report
    score = report.comprehensibility.score if report.comprehensibility else None
    ours = {"Assessment": scored.assessment_id, "Comprehensibility": score}
    shared = {"Id": scored.assessment_id, "Wellheard": ours | {"Message": report.message}}
    words = _listed(report, options, is_last)
    if not any(each.is_said for each in words):
        times = {"Offset": ticks(start_s), "Duration": ticks(report.duration_s)}
        return [
            {"RecognitionStatus": STATUSES.get(report.reason or "", "NoMatch")} | times | shared
        ]
    writer = _Writer(report, options, start_s, flat)
    pause_s = (options.end_silence_s or PHRASE_PAUSE_S) if options.is_continuous else None
    return [writer.phrase(part) | shared for part in _split_at_pauses(words, pause_s)]


def _listed(report: Report, options: Options, is_last: bool) -> list[PlacedWord]:
    words = list(place_words(report))
    while words and not is_last and words[-1].word.error == "omitted":
        words.pop()  # It may yet be read.
    if options.grading and options.grading.miscue and options.upload.text:
        return words
    # Without miscues, Azure lists the whole text once. In a continuous stream, apps find the
    # omissions themselves, by comparing the words that they get with the text.
    left_out = ("inserted", "omitted") if options.is_continuous else ("inserted",)
    words = [each for each in words if each.word.error not in left_out]
    if options.profanity == "removed" and not options.upload.text:
        words = [each for each in words if mask_profanity(each.word.text) == each.word.text]
    return words


def _split_at_pauses(words: list[PlacedWord], pause_s: float | None) -> list[list[PlacedWord]]:
    said = [(place, each.word) for place, each in enumerate(words) if each.is_said]
    cuts = [
        place
        for (_, before), (place, word) in pairwise(said)
        if pause_s and (word.start_s or 0) - (before.end_s or 0) >= pause_s
    ]
    return [words[start:end] for start, end in pairwise([0, *cuts, len(words)])]


@dataclass(frozen=True)
class _Writer:
    report: Report
    options: Options
    start_s: float
    flat: bool

    def phrase(self, words: Sequence[PlacedWord]) -> Document:
        said = [each for each in words if each.is_said]
        timed = [each.word for each in words if each.word.start_s is not None]
        display = " ".join(self._masked(each.word.text) + each.punctuation for each in said)
        phrase = {
            "RecognitionStatus": "Success",
            **self._times(timed[0].start_s, timed[-1].end_s),
            "DisplayText": display,
        }
        if not self.options.is_detailed:
            return phrase
        lexical = " ".join(each.word.text.lower() for each in said)
        best = {
            "Confidence": round(fmean(_confidence(each.word) for each in said), 3),
            "Lexical": lexical,
            "ITN": lexical,
            "MaskedITN": self._masked(lexical),
            "Display": display,
            **self._overall_scores(),
            "Words": [self._word(*pair) for pair in _with_previous(words)],
        }
        return phrase | {"NBest": [best]}

    def _overall_scores(self) -> Document:
        grading, scores = self.options.grading, self.report.scores
        if not (grading and scores):
            return {}
        points = {"AccuracyScore": scores.accuracy}
        if grading.dimension == "comprehensive":
            points["FluencyScore"] = scores.fluency
            points["CompletenessScore"] = scores.completeness
            points["PronScore"] = scores.overall
        if grading.prosody:
            points["ProsodyScore"] = scores.prosody
        return self._assessed({name: _graded(each, grading) for name, each in points.items()})

    def _word(self, previous: PlacedWord | None, placed: PlacedWord) -> Document:
        word, grading = placed.word, self.options.grading
        # Speech that is not in the text may be known only by its sounds.
        text = word.text.lower() or "".join(phone.ipa for phone in word.phones)
        described = {"Word": text, **self._times(word.start_s, word.end_s)}
        if not grading or grading.granularity == "fulltext":
            return described | {"Confidence": _confidence(word)}
        error = word.error if grading.miscue or not word.error else "mispronounced"
        scores: Document = {"AccuracyScore": _graded(word.score, grading)}
        scores["ErrorType"] = ERROR_TYPES[error]
        if grading.prosody and placed.is_said:
            scores["Feedback"] = feedback(self.report, previous, word)
        described |= self._assessed(scores)
        if grading.granularity == "phoneme":
            described["Syllables"] = self._syllables(word, grading)
            described["Phonemes"] = [self._phone(each, grading) for each in _expected(word.phones)]
        return described

    def _syllables(self, word: Word, grading: Grading) -> list[Document]:
        return [
            {
                "Syllable": "".join(
                    _symbol(phone.phone, phone.ipa, grading)
                    for phone in _expected([word.phones[place] for place in syllable.phones])
                ),
                **({"Grapheme": syllable.letters.lower()} if syllable.letters else {}),
                **self._assessed({"AccuracyScore": _graded(syllable.score, grading)}),
                **self._times(syllable.start_s, syllable.end_s),
            }
            for syllable in word.syllables or []
        ]

    def _phone(self, phone: Phone, grading: Grading) -> Document:
        scores: Document = {"AccuracyScore": _graded(phone.score, grading)}
        if grading.nbest:
            symbols = IPA | {phone.phone: phone.ipa}
            scores["NBestPhonemes"] = [
                {
                    "Phoneme": _symbol(other.phone, symbols[other.phone], grading),
                    "Score": _graded(100 * other.probability, grading),
                }
                for other in (phone.alternatives or [])[: grading.nbest]
            ]
        symbol = _symbol(phone.phone, phone.ipa, grading)
        times = self._times(phone.start_s, phone.end_s)
        return {"Phoneme": symbol, **self._assessed(scores), **times}

    def _assessed(self, scores: Document) -> Document:
        return scores if self.flat else {"PronunciationAssessment": scores}

    def _times(self, start_s: float | None, end_s: float | None) -> Document:
        if start_s is None or end_s is None:
            return {"Offset": 0, "Duration": 0}
        return {"Offset": ticks(self.start_s + start_s), "Duration": ticks(end_s - start_s)}

    def _masked(self, text: str) -> str:
        is_raw = self.options.profanity == "raw" or self.options.upload.text
        return text if is_raw else mask_profanity(text)


def _with_previous(words: Sequence[PlacedWord]) -> list[tuple[PlacedWord | None, PlacedWord]]:
    """Each word, after the last one of the text that was said before it."""
    pairs: list[tuple[PlacedWord | None, PlacedWord]] = []
    previous = None
    for each in words:
        pairs.append((previous, each))
        previous = each if each.is_said else previous
    return pairs


def _expected(phones: Sequence[Phone]) -> list[Phone]:
    return [phone for phone in phones if phone.error != "inserted"]


def _symbol(phone: str, ipa: str, grading: Grading) -> str:
    """SAPI is ARPAbet in lower case, but for its H and its schwa."""
    if grading.alphabet == "ipa":
        return ipa
    return "ax" if (phone, ipa) == ("AH", "ə") else phone.lower().replace("hh", "h")


def _graded(percent: float, grading: Grading) -> float:
    return round(percent / (20 if grading.system == "fivepoint" else 1), 2)


def _confidence(word: Word) -> float:
    return (word.score if word.understood is None else word.understood) / 100
