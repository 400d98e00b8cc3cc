"""What `wellheard train` and `wellheard evaluate` do."""

import json
from functools import partial
from pathlib import Path

from rich.progress import Progress

from wellheard.bundle import G2P_FILE, MINIMAL_PAIRS_FILE, SHIPPED_WEIGHTS
from wellheard.errors import WellheardError
from wellheard.scoring.trained import SCORERS
from wellheard.training import recipe
from wellheard.training.data import clips as clips
from wellheard.training.data.clips import FeatureCache
from wellheard.training.data.corpora import FOLDS, read_speechocean, speaker_folds
from wellheard.training.data.material import Material, load_samples
from wellheard.training.evaluation.held_out import HeldOut
from wellheard.training.heads import HeadTrainer
from wellheard.training.lexicon.g2p import train_g2p
from wellheard.training.lexicon.minimal_pairs import count_minimal_pairs
from wellheard.training.regression import expert_ratings


def train(material: Material, folder: Path, seed: int, progress: Progress) -> None:
    task = progress.add_task("Training", total=recipe.STEPS_PER_FIT + 2)
    advance = partial(progress.advance, task)
    folder.mkdir(parents=True, exist_ok=True)
    train_g2p(folder, seed)
    count_minimal_pairs(folder)
    advance()
    heads = HeadTrainer(material, SCORERS, seed)
    advance()
    learners = {sample.clip.speaker for sample in material.sentences}
    recipe.fit(material, heads, learners, advance).save(folder, material.whisper)


def cross_validate(material: Material, folder: Path, seed: int, progress: Progress) -> HeldOut:
    """Trains every stage again without each fold's speakers, into a subfolder for each fold."""
    task = progress.add_task("Cross-validating", total=1 + FOLDS * (recipe.STEPS_PER_FIT + 1))
    advance = partial(progress.advance, task)
    fold_of = speaker_folds({sample.clip.speaker for sample in material.sentences})
    heads = HeadTrainer(material, SCORERS, seed)
    advance()

    held_out = HeldOut()
    samples = material.sentences + material.half_minutes
    for fold in range(FOLDS):
        weights = folder / str(fold)
        learners = {speaker for speaker, own in fold_of.items() if own != fold}
        weights.mkdir(exist_ok=True)
        # The lexicon owes nothing to any speaker, so every fold can share the shipped one.
        for name in (G2P_FILE, MINIMAL_PAIRS_FILE):
            (SHIPPED_WEIGHTS / name).copy_into(weights)
        recipe.fit(material, heads, learners, advance).save(weights, material.whisper)
        held_out.add(weights, fold, [each for each in samples if each.clip.speaker not in learners])
        advance()
    return held_out


def assess_test_split(
    speechocean: Path, weights: Path, cache: FeatureCache, progress: Progress
) -> HeldOut:
    if not (speechocean / "test").is_dir():
        raise WellheardError(
            "bad_corpus",
            f"{speechocean} has no test split, and the weights were trained on its other speakers. "
            "Add --librispeech to cross-validate on the train split instead.",
        )
    learners = read_speechocean(speechocean, "test")
    chosen = clips.singles(learners) + clips.half_minutes(learners)
    samples = load_samples("learners", chosen, cache, progress, transcribed=True)
    held_out = HeldOut()
    held_out.add(weights, 0, progress.track(samples, description="Scoring"))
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
