"""What `wellheard train` and `wellheard evaluate` do."""

import json
from collections.abc import Collection
from functools import partial
from pathlib import Path

from rich.progress import Progress

from wellheard.bundle import LEXICON_FILES, SHIPPED_WEIGHTS
from wellheard.training import recipe
from wellheard.training.data import clips as clips
from wellheard.training.data.cache import FeatureCache
from wellheard.training.data.corpora import read_speechocean, reserved_speakers, speaker_folds
from wellheard.training.data.material import Material, load_samples
from wellheard.training.evaluation.held_out import HeldOut
from wellheard.training.heads import HeadTrainer
from wellheard.training.lexicon.g2p import train_g2p
from wellheard.training.lexicon.minimal_pairs import count_minimal_pairs, list_everyday_words
from wellheard.training.regression import expert_ratings


def train(material: Material, folder: Path, seed: int, progress: Progress) -> None:
    task = progress.add_task("Training", total=recipe.STEPS_PER_FIT + 2)
    advance = partial(progress.advance, task)
    folder.mkdir(parents=True, exist_ok=True)
    train_g2p(folder, seed)
    count_minimal_pairs(folder)
    list_everyday_words(folder, material.cache.whisper.vocabulary.spellings)
    advance()
    heads = HeadTrainer(material, seed)
    advance()
    learners = {sample.clip.speaker for sample in material.sentences}
    recipe.fit(material, heads, learners - reserved_speakers(learners), advance).save(
        folder, material.cache
    )


def cross_validate(
    material: Material, folder: Path, folds: Collection[int], seed: int, progress: Progress
) -> HeldOut:
    """Trains every stage again without each fold's speakers, into a subfolder for each fold."""
    task = progress.add_task("Cross-validating", total=1 + len(folds) * (recipe.STEPS_PER_FIT + 1))
    advance = partial(progress.advance, task)
    fold_of = speaker_folds({sample.clip.speaker for sample in material.sentences})
    heads = HeadTrainer(material, seed)
    advance()

    held_out = HeldOut()
    for fold in folds:
        weights = folder / str(fold)
        weights.mkdir(exist_ok=True)
        # The lexicon owes nothing to any speaker, so every fold can share the shipped one.
        for name in LEXICON_FILES:
            (SHIPPED_WEIGHTS / name).copy_into(weights)
        learners = {speaker for speaker, own in fold_of.items() if own != fold}
        recipe.fit(material, heads, learners, advance).save(weights, material.cache)
        samples = material.sentences + material.half_minutes
        unheard = [each for each in samples if each.clip.speaker not in learners]
        held_out.add(weights, fold, unheard, material.cache.listener)
        advance()
    return held_out


def assess_unheard(
    speechocean: Path, weights: Path, cache: FeatureCache, progress: Progress
) -> HeldOut:
    """On the test split or, in a copy that lacks it, on the train split's reserved speakers."""
    if (speechocean / "test").is_dir():
        learners = read_speechocean(speechocean, "test")
    else:
        everyone = read_speechocean(speechocean)
        reserved = reserved_speakers({each.speaker for each in everyone})
        learners = [each for each in everyone if each.speaker in reserved]
    cache.use_padding(weights)
    chosen = clips.singles(learners) + clips.half_minutes(learners)
    samples = load_samples("learners", chosen, cache, progress, transcribed=True)
    held_out = HeldOut()
    held_out.add(weights, 0, progress.track(samples, description="Scoring"), cache.listener)
    return held_out


def write_sentences(held_out: HeldOut, path: Path) -> None:
    """One line a sentence, with its held-out measures and score beside the experts' ratings."""
    with path.open("w", encoding="utf-8") as file:
        for each in held_out.sentences:
            if result := each.read.comprehensibility:
                line = {
                    "id": each.sample.clip.name,
                    "speaker": each.sample.clip.speaker,
                    "fold": each.fold,
                    "measures": each.read.measures,
                    "score": result.score,
                    "ratings": expert_ratings(each.sample.ratings),
                }
                print(json.dumps(line), file=file)
