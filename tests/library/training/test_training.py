"""The whole recipe, shortened, on a few speakers of each corpus."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.progress import Progress
from typer.testing import CliRunner

from wellheard import Assessor, WellheardError
from wellheard.bundle import DEFAULT_WHISPER, G2P_FILE, SHIPPED_WEIGHTS
from wellheard.text.phones import PHONES
from wellheard.training import ctc, phone_head, recipe, recogniser, runs, scorer
from wellheard.training.data import cache, material
from wellheard.training.data import clips as takes
from wellheard.training.data.cache import FeatureCache
from wellheard.training.data.corpora import read_librispeech, read_speechocean, speaker_folds
from wellheard.training.evaluation.agreement import summarise
from wellheard.training.misreading import misread
from wellheard_app.cli import app


@pytest.fixture
def small_corpora(corpora, tmp_path):
    """Five learners with three sentences each and six natives with two, in the same layouts."""
    source, learners = corpora / "speechocean762", tmp_path / "speechocean762"
    (learners / "train").mkdir(parents=True)
    for name in ("WAVE", "resource", "train/utt2spk", "train/spk2age", "train/spk2gender"):
        (learners / name).symlink_to(source / name)
    lines = sorted((source / "train/wav.scp").read_text().splitlines())
    chosen = [line for first in range(0, len(lines), 500) for line in lines[first : first + 3]]
    (learners / "train/wav.scp").write_text("\n".join(chosen))

    natives = tmp_path / "librispeech"
    readers = {
        each.speaker: each.audio.parent for each in read_librispeech(corpora / "librispeech")
    }
    for speaker, chapter in list(readers.items())[:6]:
        (natives / speaker).mkdir(parents=True)
        for file in [*sorted(chapter.iterdir())[:2], *chapter.glob("*.trans.txt")]:
            (natives / speaker / file.name).symlink_to(file)
    return ["--speechocean", str(learners), "--librispeech", str(natives)]


def test_train_and_evaluate_run_and_keep_each_fold_unheard(
    small_corpora, clips, tmp_path, monkeypatch
):
    monkeypatch.setattr(phone_head, "STEPS", 60)
    monkeypatch.setattr(phone_head, "ADAPTING_STEPS", 5)
    monkeypatch.setattr(ctc, "STEPS", 3)
    monkeypatch.setattr(recogniser, "STEPS", 3)
    monkeypatch.setattr(cache, "PADDING_REFERENCES", 1)
    monkeypatch.setattr(scorer, "STEPS", 5)
    monkeypatch.setattr(material, "NOISES", 2)
    monkeypatch.setattr(takes, "SENTENCES_IN_HALF_A_MINUTE", 3)
    # The lexicon's recipes have their own tests.
    monkeypatch.setattr(
        runs, "train_g2p", lambda folder, seed: (SHIPPED_WEIGHTS / G2P_FILE).copy_into(folder)
    )
    trained_on, fit = [], recipe.fit

    def recording_fit(material, heads, learners, advance):
        trained_on.append(learners)
        return fit(material, heads, learners, advance)

    monkeypatch.setattr(recipe, "fit", recording_fit)

    def run(command):
        options = ["--cache", str(tmp_path / "cache"), "--out", str(tmp_path / command)]
        return CliRunner().invoke(app, [command, *small_corpora, *options], catch_exceptions=False)

    assert "the paper's coefficients" in run("evaluate").stdout
    lines = (tmp_path / "evaluate/sentences.jsonl").read_text().splitlines()
    assert lines
    assert all(line["speaker"] not in trained_on[line["fold"]] for line in map(json.loads, lines))

    assert run("train").exit_code == 0
    report = Assessor(weights=tmp_path / "train").assess(clips / "sentence.opus")
    assert (
        report.extractor
        == json.loads((tmp_path / "train/regression.json").read_text())["extractor"]
    )


def test_folds_take_every_fifth_speaker():
    folds = speaker_folds({f"{number:02}" for number in range(12)})
    assert sorted(speaker for speaker, fold in folds.items() if fold == 1) == ["01", "06", "11"]


@pytest.mark.parametrize("read", [read_speechocean, read_librispeech])
def test_a_folder_that_is_not_the_corpus_is_named(read, tmp_path):
    with pytest.raises(WellheardError, match=f"{tmp_path.name} is not a copy"):
        read(tmp_path)


def test_the_shipped_weights_are_fair_to_the_reserved_children_and_women(corpora, tmp_path):
    frames, quiet = FeatureCache(tmp_path, DEFAULT_WHISPER), Progress(disable=True)
    figures = summarise(
        runs.assess_unheard(corpora / "speechocean762", SHIPPED_WEIGHTS, frames, quiet)
    )
    assert figures["Pearson r with the experts"]["sentence total"] >= 0.75
    for mode in ("With the text", "Without the text"):
        # Twelve speakers leave each difference uncertain by about 0.2, on top of the 0.25 allowed.
        assert abs(figures[mode]["children minus adults, at equal expert scores"]) <= 0.45
        assert abs(figures[mode]["women minus men, at equal expert scores"]) <= 0.45
        assert figures[mode]["seven joined against their mean, mean absolute"] <= 0.4
        assert figures[mode]["share of sentences refused"] <= 0.01


@given(st.lists(st.sampled_from(PHONES), min_size=1, max_size=8), st.integers(0, 1000))
def test_a_made_up_error_changes_one_phone_and_names_what_was_said(said, seed):
    claimed, place, heard = misread(tuple(said), np.random.default_rng(seed))
    assert claimed[place] != heard
    assert [*claimed[:place], *filter(None, [heard]), *claimed[place + 1 :]] == said
