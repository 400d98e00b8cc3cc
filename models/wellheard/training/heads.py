"""The networks that hear phones: trained on natives, and then two of them adapted to learners.

The scorer must learn from posteriors like those that a new speaker will get. So some natives are
kept from these networks, and they can be adapted to any chosen set of learners.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from wellheard.alignment.forced import Alignment, force_align
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.networks.features import ENCODER_WIDTH
from wellheard.networks.posteriorgram import PhoneHeads
from wellheard.networks.segments import DROPPED
from wellheard.scoring.trained import PhoneNetworks
from wellheard.text.phones import SILENCE, phone_index
from wellheard.training.ctc import fit_ctc_head
from wellheard.training.data.corpora import reserved_speakers, speaker_folds
from wellheard.training.data.material import Material, Sample
from wellheard.training.flat_start import fit_first_aligner
from wellheard.training.misreading import misread
from wellheard.training.phone_head import LabelledFrames, fit_phone_head, label_frames
from wellheard.training.recogniser import LabelledSegments, fit_recogniser

FLAT_START_RECORDINGS = 150
UNHEARD_NATIVES_ONE_IN = 4
MISREAD_WORD_SHARE = 0.4
GOOD_PHONE, BAD_PHONE, GOOD_WORD = 1.7, 1.2, 7
CLEAR_SENTENCE = 7


class HeadTrainer:
    def __init__(self, material: Material, seed: int) -> None:
        self.seed = seed
        reserved = reserved_speakers({sample.clip.speaker for sample in material.lone_words})
        words = [sample for sample in material.lone_words if sample.clip.speaker not in reserved]
        natives = material.natives + words
        group = speaker_folds({sample.clip.speaker for sample in natives}, UNHEARD_NATIVES_ONE_IN)
        self.unheard_natives = {speaker for speaker, number in group.items() if not number}
        heard = [sample for sample in natives if group[sample.clip.speaker]]

        self._noises = [label_frames(s.features.frames, Alignment([], [])) for s in material.noises]
        self._native_frames = _label_natives(heard)
        self._native_head = fit_phone_head(self._native_frames + self._noises, seed)
        aligner, random = (
            PhoneHeads(self._native_head, self._native_head),
            np.random.default_rng(seed),
        )
        segments = [each for sample in heard for each in _native_segments(sample, aligner, random)]
        # It never hears a learner, or it would learn to forgive what the experts do.
        self._recogniser = fit_recogniser(segments, seed)
        self._heard_natives = heard
        self._native_ctc_head = fit_ctc_head([sample for sample in heard if sample.text[1:]], seed)
        self._learners = {
            sample: _label_learner(sample, aligner)
            for sample in material.sentences + material.degraded
        }

    def adapted(self, learners: set[str]) -> PhoneNetworks:
        own = [sample for sample in self._learners if sample.clip.speaker in learners]
        frames = [self._learners[sample] for sample in own] + self._native_frames[::3]
        head = fit_phone_head(frames + self._noises, self.seed, self._native_head)
        clear = [s for s in own if min(rating.accuracy for rating in s.ratings) >= CLEAR_SENTENCE]
        ctc_head = fit_ctc_head(clear + self._heard_natives[::8], self.seed, self._native_ctc_head)
        return PhoneNetworks(PhoneHeads(self._native_head, head), ctc_head, self._recogniser)


def _label_natives(natives: Sequence[Sample]) -> list[LabelledFrames]:
    clean = [sample for sample in natives if sample.clip.degradation is None and sample.text[1:]]
    few = clean[:: max(1, len(clean) // FLAT_START_RECORDINGS)]
    last_layer = [replace(s.features, frames=s.features.frames[:, -ENCODER_WIDTH:]) for s in few]
    classify = fit_first_aligner(last_layer, [sample.pronunciations for sample in few])
    labelled = []
    for sample in natives:
        frames = sample.features.frames
        posteriors = classify(frames[:, -ENCODER_WIDTH:].astype(np.float32))
        labelled.append(label_frames(frames, force_align(posteriors, sample.pronunciations)))
    return labelled


def _native_segments(
    sample: Sample, heads: PhoneHeads, random: Generator
) -> list[LabelledSegments]:
    """The phones as read, and those that a text with made-up errors puts in the wrong place."""
    posteriorgram = heads.posteriorgram(sample.features.frames)
    alignment = force_align(posteriorgram.posteriors, sample.pronunciations)
    if len(alignment.spoken) < len(sample.text):
        return []
    utterance = AlignedUtterance(sample.features, posteriorgram, sample.text, alignment, True)
    claimed, said = [], []
    for word in alignment.words:
        phones, truth = word.phones, [-1] * len(word.phones)
        if random.random() < MISREAD_WORD_SHARE:
            phones, place, heard = misread(word.phones, random)
            truth = [-1] * len(phones)
            truth[place] = phone_index(heard) if heard else DROPPED
        claimed.append([phones])
        said += truth
    changed = replace(utterance, alignment=force_align(posteriorgram.posteriors, claimed))
    if len(changed.phones) < len(said):
        return []
    errors = LabelledSegments(*changed.segments(), np.array(said))
    return [
        LabelledSegments(*utterance.segments(), utterance.phones),
        errors.where(errors.said >= 0),
    ]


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
