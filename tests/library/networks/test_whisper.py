"""Wellheard's Whisper layers against transformers', on the same weights."""

import numpy as np
import pytest
import torch
import transformers
from transformers.audio_utils import mel_filter_bank

from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.bundle import DEFAULT_LISTENER
from wellheard.errors import ModelError
from wellheard.networks.decoder import Decoder
from wellheard.networks.encoder import Encoder, _mel_filters
from wellheard.networks.transcriber import Transcriber
from wellheard.networks.whisper import Checkpoint

CPU = torch.device("cpu")
TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def published():
    return transformers.WhisperForConditionalGeneration.from_pretrained(TINY).eval()


@pytest.mark.parametrize("bands", [80, 128])
def test_the_mel_filters_are_whispers(bands):
    theirs = mel_filter_bank(201, bands, 0, 8000, SAMPLE_RATE, "slaney", "slaney")
    np.testing.assert_allclose(_mel_filters(bands), theirs.T, atol=1e-8)


@torch.inference_mode()
def test_the_layers_are_the_same_function(published, clips):
    checkpoint = Checkpoint.of(TINY)
    encoder, decoder = Encoder(checkpoint), Decoder(checkpoint)
    samples = np.resize(decode(clips / "sentence.opus"), 30 * SAMPLE_RATE)
    tokens = torch.tensor([[50258, 50259, 50359, 50363, 440, 5503]])
    theirs = published(encoder._log_mel(samples).T[None], decoder_input_ids=tokens)

    frames = encoder([samples])
    torch.testing.assert_close(frames, theirs.encoder_last_hidden_state, atol=5e-3, rtol=0)
    context = decoder.context(frames, torch.ones(frames.shape[:2], dtype=torch.bool))
    states = torch.cat([decoder(part, context) for part in tokens.split([4, 1, 1], dim=1)], dim=1)
    torch.testing.assert_close(decoder.to_vocabulary(states), theirs.logits, atol=5e-3, rtol=0)


def test_a_model_saved_in_half_precision_shards_transcribes(published, clips, tmp_path):
    published.half().save_pretrained(tmp_path, max_shard_size="50MB")
    published.float()
    transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(tmp_path)
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    [heard] = Transcriber(Checkpoint.of(str(tmp_path)), CPU).transcribe(
        [decode(clips / "kitchen.opus")]
    )
    assert "breakfast in the kitchen" in heard.text


def test_another_kind_of_model_is_refused():
    with pytest.raises(ModelError, match="not a Whisper model"):
        Checkpoint.of(DEFAULT_LISTENER)


@pytest.mark.parametrize(
    ("text", "allowed"), [(" It's a café, for £3.", True), ("王得", False), (" Привет", False)]
)
def test_a_transcript_is_in_the_latin_script(assessor, text, allowed):
    transcriber = assessor._transcriber()
    tokens = transcriber.tokenizer.encode(text, add_special_tokens=False).ids
    assert bool(transcriber._other_scripts()[tokens].any()) != allowed
