"""The whole recipe, shortened, on a few speakers of each corpus."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from wellheard import Assessor, WellheardError
from wellheard.bundle import G2P_FILE, SHIPPED_WEIGHTS
from wellheard.text.phones import PHONES
from wellheard.training import phone_head, recipe, runs, scorer
from wellheard.training.data import clips as takes
from wellheard.training.data import material
from wellheard.training.data.corpora import read_librispeech, read_speechocean, speaker_folds
from wellheard.training.misreading import misread
from wellheard_app.cli import app


@pytest.fixture
def small_corpora(corpora, tmp_path):
    """Five learners with three sentences each and four natives with two, in the same layouts."""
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
    for speaker, chapter in list(readers.items())[:4]:
        (natives / speaker).mkdir(parents=True)
        for file in [*sorted(chapter.iterdir())[:2], *chapter.glob("*.trans.txt")]:
            (natives / speaker / file.name).symlink_to(file)
    return ["--speechocean", str(learners), "--librispeech", str(natives)]


def test_train_and_evaluate_run_and_keep_each_fold_unheard(
    small_corpora, clips, tmp_path, monkeypatch
):
    monkeypatch.setattr(phone_head, "STEPS", 60)
    monkeypatch.setattr(phone_head, "ADAPTING_STEPS", 5)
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


@pytest.mark.parametrize("mode", ["With the text", "Without the text"])
def test_cross_validated_scores_are_fair_and_few_learners_are_refused(mode):
    """Only speechocean762 has rated children, and cross-validating on it is too slow for CI."""
    folder = os.environ.get("WELLHEARD_EVALUATION")
    if not folder:
        pytest.skip("WELLHEARD_EVALUATION does not name the output of `wellheard evaluate`")
    figures = json.loads(Path(folder, "figures.json").read_text())[mode]
    assert abs(figures["children minus adults, at equal expert scores"]) <= 0.25
    assert abs(figures["women minus men, at equal expert scores"]) <= 0.25
    assert figures["seven joined against their mean, mean absolute"] <= 0.4
    assert figures["share of sentences refused"] <= 0.01


def test_a_final_s_is_never_made_an_error_for_z():
    only_z = np.zeros((len(PHONES), len(PHONES)))
    only_z[:, PHONES.index("Z")] = 1
    random = np.random.default_rng(0)
    meant = {misread(("S", "IY1", "S"), only_z, random)[0] for _ in range(500)}
    assert ("Z", "IY1", "S") in meant
    assert ("S", "IY1", "Z") not in meant
