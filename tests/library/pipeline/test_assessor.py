"""The whole library, with its real models, on the synthetic clips."""

import json
from itertools import pairwise

import huggingface_hub as hub
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from wellheard import Assessor, AudioError, ModelError, Report, TextError
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.bundle import DEFAULT_WHISPER, REVISIONS
from wellheard.measures import smile
from wellheard.measures.catalogue import PAPER_MEASURES
from wellheard.networks import precision, runtime
from wellheard.networks.pretrained import opening
from wellheard.networks.whisper.layers import Checkpoint
from wellheard.pipeline.assessor import Request
from wellheard.training.data import augment
from wellheard.training.evaluation.conditions import CONDITIONS, as_wav


def errors(report):
    return [
        (word.text, phone.phone, phone.error, phone.heard)
        for word in report.words
        for phone in word.phones
        if phone.error
    ]


def test_a_reading_gets_every_part_of_the_report(assessor, clip):
    report = assessor.assess(*clip("sentence"))
    assert report.status == "scored"
    assert [word.text for word in report.words] == clip("sentence")[1].rstrip(".").split()
    assert {feature.name for feature in report.comprehensibility.features} >= set(PAPER_MEASURES)
    phones = [phone for word in report.words for phone in word.phones]
    assert all(one.start_s < one.end_s <= after.start_s for one, after in pairwise(phones))
    assert phones[-1].end_s <= report.duration_s
    tomorrow = next(word for word in report.words if word.text == "tomorrow")
    assert (tomorrow.stress.expected, tomorrow.stress.heard) == (2, 2)
    assert report.advice == []
    assert Report.model_validate_json(report.model_dump_json()) == report


def test_speech_with_no_text_is_transcribed(assessor, clip):
    path, text = clip("kitchen")
    report = assessor.assess(path.read_bytes())
    assert report.transcript == text
    assert report.comprehensibility.score >= 8


@pytest.mark.parametrize("second", ["think", "kitchen", "bug-for-bugs"])
def test_no_sentence_is_dropped_after_a_full_stop(assessor, clip, second):
    pause = np.zeros(2 * SAMPLE_RATE, np.float32)
    both = np.r_[decode(clip("think")[0]), pause, decode(clip(second)[0])]
    words = assessor.assess(as_wav(both)).transcript.split()
    assert len(words) == len(f"{clip('think')[1]} {clip(second)[1]}".split())


@pytest.mark.parametrize("name", ["bugs", "sentence", "british-car"])
def test_a_word_is_not_blamed_for_one_that_was_added_before_it(assessor, clip, name):
    path, text = clip(name)
    report = assessor.assess(path, text.replace(" the ", " "))
    assert [word.text for word in report.words if word.error == "mispronounced"] == []


def test_one_word_gets_phone_scores_and_no_comprehensibility(assessor, clip):
    report = assessor.assess(*clip("word"))
    assert report.comprehensibility is None
    assert len(report.words[0].phones) >= 7
    assert report.scores.accuracy > 75


def test_a_compound_counts_as_the_words_that_it_is_said_in(assessor, clip):
    path, text = clip("kitchen")
    joined = assessor.assess(path, text.replace(" ", "-"))
    assert len(joined.words) == 1
    assert joined.comprehensibility.score >= 8


@pytest.mark.parametrize("name", ["british-car", "british-dance"])
def test_a_british_voice_is_at_the_top(assessor, clip, name):
    report = assessor.assess(*clip(name))
    assert report.comprehensibility.score >= 8.5
    assert errors(report) == []


@pytest.mark.parametrize(
    ("right", "wrong", "error"),
    [
        ("think", "sink-for-think", ("think", "TH", "substituted", "S")),
        ("bugs", "bug-for-bugs", ("bugs", "Z", "deleted", None)),
    ],
)
def test_a_wrong_phone_is_flagged_and_no_other_word_is_marked(assessor, clip, right, wrong, error):
    assert errors(assessor.assess(*clip(right))) == []
    report = assessor.assess(*clip(wrong))
    assert error in errors(report)
    [word] = [word for word in report.words if word.error]
    assert word.text == error[0]
    assert {phone.severity for phone in word.phones if phone.error} == {"serious"}
    assert (word.error, word.score < 85) == ("mispronounced", True)


def test_fillers_and_repeats_are_inserted_words(assessor, clip):
    report = assessor.assess(*clip("fillers"))
    added = [word for word in report.words if word.error == "inserted"]
    assert "um" in [word.text for word in added]
    assert "want" in [word.text for word in added if word.repeated]
    expected = [word.text for word in report.words if word not in added]
    assert expected == clip("fillers")[1].rstrip(".").split()


@pytest.mark.parametrize("scripted", [True, False])
def test_hesitating_lowers_fluency(assessor, clip, scripted):
    path, text = clip("sentence")
    text = text if scripted else None
    fluent = assessor.assess(path, text)
    cuts = [round(word.start_s * SAMPLE_RATE) for word in fluent.words[3::3]]
    parts = [np.pad(part, (0, SAMPLE_RATE)) for part in np.split(decode(path), cuts)]
    halting = assessor.assess(as_wav(np.concatenate(parts)), text)
    assert len(halting.pauses) == len(cuts)
    assert halting.scores.fluency <= fluent.scores.fluency - 15
    assert halting.comprehensibility.score < fluent.comprehensibility.score


def test_the_unread_half_of_a_text_is_omitted(assessor, clip):
    (path, read), (_, unread) = clip("kitchen"), clip("station")
    report = assessor.assess(path, f"{read} {unread}")
    omitted = [word.error == "omitted" for word in report.words]
    assert omitted == [False] * len(read.split()) + [True] * len(unread.split())
    assert report.scores.completeness == round(100 * omitted.count(False) / len(omitted))
    assert report.comprehensibility is None
    assert "only 8 of the text's 18 words" in report.message


@pytest.mark.parametrize("skipped", ["the", "big", "of", "always"])
def test_one_word_left_out_is_omitted(assessor, clip, skipped):
    report = assessor.assess(
        clip("kitchen")[0], f"My brother usually makes {skipped} breakfast in the kitchen."
    )
    assert [(word.text, word.error) for word in report.words if word.error] == [
        (skipped, "omitted")
    ]


def test_a_different_text_is_off_script(assessor, clip):
    report = assessor.assess(clip("kitchen")[0], clip("station")[1])
    assert (report.status, report.reason, report.scores) == ("unscorable", "off_script", None)


@pytest.mark.parametrize("language", ["spanish", "german", "french", "mandarin"])
def test_another_language_is_not_english(assessor, clip, language):
    for text in (None, clip("station")[1]):
        assert assessor.assess(clip(language)[0], text).reason == "not_english"


def not_speech():
    times = np.arange(3 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE
    yield from (times * 0, np.sin(2 * np.pi * 440 * times) / 3, times[:100])
    yield from (augment.not_speech(np.random.default_rng(seed)) for seed in range(20))


def test_silence_noise_and_tones_get_no_score(assessor):
    for samples in not_speech():
        for text in (None, "The weather is fine today"):
            report = assessor.assess(as_wav(samples), text)
            assert (report.status, report.comprehensibility) == ("unscorable", None)
            assert report.message


def test_speech_drowned_in_noise_is_too_noisy(assessor, clip):
    path, text = clip("sentence")
    drowned = augment.add_noise(decode(path), -3, np.random.default_rng(0))
    assert assessor.assess(as_wav(drowned / 4), text).reason == "too_noisy"


@pytest.mark.parametrize("condition", ["a click", "3 s of silence at each end", "20 dB less gain"])
def test_the_papers_measures_ignore_clicks_silence_and_gain(assessor, clip, condition):
    path, text = clip("fillers")
    clean = assessor.assess(path, text).measures
    changed = assessor.assess(CONDITIONS[condition](decode(path)), text).measures
    for name in PAPER_MEASURES:
        assert changed[name] == pytest.approx(clean[name], rel=0.1), name


def test_a_report_is_repeatable_and_ignores_its_batch(assessor, clip):
    requests = [Request(*clip("word")), Request(b"junk"), Request(clip("kitchen")[0])]
    requests += [Request(*clip("fillers")), Request(clip("word")[0], "你好")]
    word, junk, kitchen, fillers, chinese = assessor.assess_many(requests)
    assert isinstance(junk, AudioError)
    assert isinstance(chinese, TextError)
    assert assessor.assess(*clip("fillers")) == assessor.assess(*clip("fillers"))
    for batched, request in ((word, requests[0]), (kitchen, requests[2]), (fillers, requests[3])):
        alone = assessor.assess(request.audio, request.text)
        assert batched.transcript == alone.transcript
        assert dict(batched.scores) == pytest.approx(dict(alone.scores), abs=1)


@pytest.mark.parametrize("number_format", ["float32", "float16"])
def test_another_machines_number_format_scores_within_a_tenth(
    assessor, clip, monkeypatch, number_format
):
    monkeypatch.setattr(precision, "fastest_precision", lambda device: number_format)
    other = Assessor()
    for name in ("fillers", "bug-for-bugs"):
        ours, theirs = (each.assess(*clip(name)).comprehensibility for each in (assessor, other))
        assert theirs.score == pytest.approx(ours.score, abs=0.1)


def test_a_batch_too_big_for_the_gpu_is_split():
    def double(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return [2 * number for number in batch]

    assert runtime.splitting_when_full(double, range(7)) == [0, 2, 4, 6, 8, 10, 12]


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=tmp_path.name):
        Assessor(encoder_model=str(tmp_path))


def test_a_fine_tuned_whisper_is_refused_as_the_scoring_encoder(tmp_path):
    checkpoint = Checkpoint.of(DEFAULT_WHISPER)
    (tmp_path / "config.json").write_text(json.dumps(checkpoint.config))
    encoder = {name: tensor for name, tensor in checkpoint.tensors.items() if "l.encoder" in name}
    save_file({name: 1.01 * part for name, part in encoder.items()}, tmp_path / "model.safetensors")
    with pytest.raises(ModelError, match="must be a copy of"):
        Assessor(encoder_model=str(tmp_path))


def test_a_cache_with_only_part_of_a_model_is_completed(assessor, clip, tmp_path, monkeypatch):
    with opening(DEFAULT_WHISPER) as whole:
        assert whole.name == REVISIONS[DEFAULT_WHISPER]
    partial = tmp_path.joinpath(*whole.parts[-3:])
    partial.mkdir(parents=True)
    for name in ("config.json", "model.safetensors"):
        (partial / name).symlink_to(whole / name)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    assert Assessor().assess(clip("word")[0]).transcript == "Wonderful."
    assert (partial / "generation_config.json").exists()


def test_the_opensmile_extra_adds_its_two_measures(assessor, clip):
    report = Assessor(opensmile=True).assess(*clip("sentence"))
    assert all(report.measures[name] > 0 for name in smile.NAMES)
    assert report.comprehensibility == assessor.assess(*clip("sentence")).comprehensibility


def test_a_torch_without_int8_kernels_scores_in_float32(assessor, clip, monkeypatch):
    monkeypatch.delattr(torch, "quantize_per_channel")
    slow, usual = Assessor().assess(*clip("bugs")), assessor.assess(*clip("bugs"))
    assert slow.comprehensibility.score == pytest.approx(usual.comprehensibility.score, abs=0.1)


def test_a_listener_that_cannot_be_loaded_loses_no_score(clip, tmp_path):
    report = Assessor(listener_model=str(tmp_path)).assess(*clip("sentence"), listener=True)
    assert (report.status, report.listener) == ("scored", None)
    assert tmp_path.name in report.message


def test_one_recording_too_big_for_the_gpu_is_split_by_window(assessor, clip, monkeypatch):
    path, text = clip("kitchen")
    audio, text = as_wav(np.tile(decode(path), 8)), " ".join([text] * 8)
    whole, encode = assessor.assess(audio, text), assessor._whisper.encoder.encode

    def cramped(windows, layers):
        if len(windows) > 1:
            raise torch.OutOfMemoryError
        return encode(windows, layers)

    monkeypatch.setattr(assessor._whisper.encoder, "encode", cramped)
    assert dict(assessor.assess(audio, text).scores) == pytest.approx(dict(whole.scores), abs=1)
