"""The phone heads: first trained on natives, then adapted to what learners said well.

The scorer must learn from posteriors like those that a new speaker will get. So the speakers are
split into parts, and there is a head for each part that has never heard it.
"""

from collections.abc import Sequence

import numpy as np

from wellheard.alignment.forced import Alignment, force_align
from wellheard.networks.posteriorgram import PhoneHead, PhoneHeads
from wellheard.text.phones import SILENCE
from wellheard.training.data.corpora import speaker_folds
from wellheard.training.data.material import Material, Sample
from wellheard.training.flat_start import fit_first_aligner
from wellheard.training.phone_head import LabelledFrames, fit_phone_head, label_frames

FLAT_START_RECORDINGS = 150
GOOD_PHONE, BAD_PHONE, GOOD_WORD = 1.7, 1.2, 7


class HeadTrainer:
    def __init__(self, material: Material, native_parts: int, seed: int) -> None:
        self.seed = seed
        self.native_part = speaker_folds({s.clip.speaker for s in material.natives}, native_parts)
        self._noises = [label_frames(s.features.frames, Alignment([], [])) for s in material.noises]
        self._labelled = _label_natives(material.natives)
        self._native_heads = {
            part: self._fit(self._natives_outside(part)) for part in (*range(native_parts), None)
        }
        aligner = PhoneHeads(self._native_heads[None], self._native_heads[None])
        for sample in material.sentences + material.degraded:
            self._labelled[sample] = _label_learner(sample, aligner)

    def adapted(self, learners: set[str], without_native_part: int | None) -> PhoneHeads:
        own = [rows for sample, rows in self._labelled.items() if sample.clip.speaker in learners]
        natives = self._natives_outside(without_native_part)[::3]
        native = self._native_heads[without_native_part]
        return PhoneHeads(native, self._fit(own + natives, native))

    def _natives_outside(self, part: int | None) -> list[LabelledFrames]:
        return [
            rows
            for sample, rows in self._labelled.items()
            if sample.clip.native and self.native_part[sample.clip.speaker] != part
        ]

    def _fit(self, examples: list[LabelledFrames], start: PhoneHead | None = None) -> PhoneHead:
        return fit_phone_head(examples + self._noises, self.seed, start)


def _label_natives(natives: Sequence[Sample]) -> dict[Sample, LabelledFrames]:
    choices = {sample: [word.pronunciations for word in sample.text] for sample in natives}
    clean = [sample for sample in natives if sample.clip.degradation is None]
    few = clean[:: max(1, len(clean) // FLAT_START_RECORDINGS)]
    classify = fit_first_aligner([s.features for s in few], [choices[s] for s in few])
    labelled = {}
    for sample in natives:
        frames = sample.features.frames
        alignment = force_align(classify(frames.astype(np.float32)), choices[sample])
        labelled[sample] = label_frames(frames, alignment)
    return labelled


def _label_learner(sample: Sample, heads: PhoneHeads) -> LabelledFrames:
    """The phones that the experts liked as right, those they disliked as wrong, and no others."""
    frames = sample.features.frames
    posteriorgram = heads.posteriorgram(frames)
    choices = [word.pronunciations for word in sample.corpus_text]
    alignment = force_align(posteriorgram.posteriors, choices)
    # A frame of speech that was aligned as silence, or the other way round, is in doubt.
    trusted = (alignment.frame_labels(len(frames)) != SILENCE) == posteriorgram.is_speech
    wrong = np.zeros(len(frames), bool)
    rated = [word for rating in sample.ratings for word in rating.words]
    for word, marks in zip(alignment.words, rated, strict=True):
        for start, end, mark in zip(word.edges, word.edges[1:], marks.phone_accuracy, strict=False):
            good = mark >= GOOD_PHONE and marks.accuracy >= GOOD_WORD
            wrong[start:end] = mark <= BAD_PHONE
            trusted[start:end] &= good or mark <= BAD_PHONE
    return label_frames(frames, alignment, trusted, wrong)
