import json

import numpy as np
import pytest
import torch
import transformers

from wellheard import Assessor
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.errors import ModelError
from wellheard.networks.recogniser import Recogniser
from wellheard.text.words import read_text

CPU = torch.device("cpu")
TINY = {
    "vocab_size": 32,
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "conv_dim": [16] * 7,
}


@pytest.fixture
def recogniser(assessor):
    return assessor.recogniser


@pytest.fixture
def texts(clips):
    return {
        name: clip["text"] for name, clip in json.loads((clips / "clips.json").read_bytes()).items()
    }


def test_it_hears_a_wrong_sound(assessor, clips, texts):
    samples, text = decode(clips / "think.opus"), texts["think.opus"]
    right = assessor.listen(samples, read_text(text))
    # It knows English well enough to write "think" for a spoken "sink", so the text is changed.
    wrong = assessor.listen(samples, read_text(text.replace("think", "sink")))
    assert all(pair.expected == pair.heard for pair in right.alignment)
    assert ("S", "TH") in [(pair.expected, pair.heard) for pair in wrong.alignment]


def test_a_long_recording_is_heard_in_windows(assessor, clips, texts):
    names = ["sentence.opus", "kitchen.opus", "station.opus", "library.opus"]
    pause = np.zeros(2 * SAMPLE_RATE, np.float32)
    samples = np.concatenate([part for name in names for part in (decode(clips / name), pause)])
    listener = assessor.listen(samples, read_text(" ".join(texts[name] for name in names)))
    assert listener.word_error_rate < 12  # "Tomorrow" is TO MORROW in its training texts.


@pytest.mark.parametrize("length", [0, 100, SAMPLE_RATE])
def test_silence_has_no_transcript(recogniser, length):
    assert recogniser.transcribe(np.zeros(length, np.float32)) == ""


def test_the_faster_number_formats_write_what_float32_writes(recogniser, clips):
    exact = Recogniser(recogniser.name, CPU, "float32")
    samples = decode(clips / "think.opus")
    assert recogniser.transcribe(samples) == exact.transcribe(samples) != ""


@pytest.mark.parametrize(
    ("kind", "options"),
    [("hubert", {"conv_pos_batch_norm": True}), ("wavlm", {}), ("data2vec-audio", {})],
)
def test_other_architectures_can_be_named(recogniser, clips, tmp_path, kind, options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **TINY, **options)
    transformers.AutoModelForCTC.from_config(config).save_pretrained(tmp_path)
    recogniser.tokenizer.save_pretrained(tmp_path)
    recogniser.features.save_pretrained(tmp_path)
    assessor = Assessor(listener_model=str(tmp_path))
    listener = assessor.listen(decode(clips / "word.opus"), read_text("Yes"))
    assert listener.model == str(tmp_path)
    assert listener.transcript
    assert "<" not in listener.transcript


def test_a_model_with_no_trained_head_is_refused(tmp_path):
    transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**TINY)).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="not trained to transcribe"):
        Recogniser(str(tmp_path), CPU)


def test_a_model_that_is_not_ctc_is_refused():
    with pytest.raises(ModelError, match="whisper-base"):
        Recogniser("openai/whisper-base", CPU)
