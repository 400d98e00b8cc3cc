"""Wellheard's Whisper layers against transformers', on the same weights."""

import numpy as np
import pytest
import torch
import transformers
from transformers.audio_utils import mel_filter_bank

from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.audio.speech import isolate_speech
from wellheard.bundle import DEFAULT_LISTENER, DEFAULT_WHISPER, SHIPPED_WEIGHTS
from wellheard.errors import ModelError
from wellheard.networks import precision
from wellheard.networks.listener import WordListener
from wellheard.networks.whisper.decoder import Decoder
from wellheard.networks.whisper.encoder import Encoder, _mel_filters
from wellheard.networks.whisper.layers import Checkpoint
from wellheard.networks.whisper.model import Whisper
from wellheard.networks.whisper.padding import load_padding
from wellheard.networks.whisper.transcriber import encode_and_transcribe, transcribe
from wellheard.networks.whisper.vocabulary import TokenVocabulary
from wellheard.text.words import read_text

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
    vocabulary = TokenVocabulary(checkpoint)
    encoder, decoder = Encoder(checkpoint), Decoder(checkpoint, vocabulary)
    samples = np.resize(decode(clips / "sentence.opus"), 30 * SAMPLE_RATE)
    tokens = torch.tensor([vocabulary.prompt + vocabulary.tokens(" The weather")])
    ids = torch.tensor([[50258, 50259, 50359, 50363, 440, 5503]])
    theirs = published(encoder._log_mel(samples).T[None], decoder_input_ids=ids)

    frames = encoder.layer_norm(encoder([samples])[-1])
    torch.testing.assert_close(frames, theirs.encoder_last_hidden_state, atol=5e-3, rtol=0)
    context = decoder.context(list(frames))
    states = torch.cat([decoder(part, context) for part in tokens.split([4, 1, 1], dim=1)], dim=1)
    writable = theirs.logits[..., vocabulary.ids[: vocabulary.end + 1]]
    torch.testing.assert_close(decoder.to_vocabulary(states), writable, atol=5e-3, rtol=0)


def test_a_model_saved_in_half_precision_shards_transcribes(published, clips, tmp_path):
    published.half().save_pretrained(tmp_path, max_shard_size="50MB")
    published.float()
    transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(tmp_path)
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    [heard] = encode_and_transcribe(
        Whisper(Checkpoint.of(str(tmp_path)), CPU), [decode(clips / "kitchen.opus")]
    )
    assert "breakfast in the kitchen" in heard.text


def test_another_kind_of_model_is_refused():
    with pytest.raises(ModelError, match="not a Whisper model"):
        Checkpoint.of(DEFAULT_LISTENER)


@pytest.mark.parametrize(
    ("text", "allowed"), [(" It's a café, for £3.", True), ("王得", False), (" Привет", False)]
)
def test_a_transcript_is_in_the_latin_script(assessor, text, allowed):
    vocabulary = assessor._whisper.vocabulary
    assert (vocabulary.text(vocabulary.tokens(text)) == text) == allowed


def test_the_stored_padding_stands_in_for_thirty_seconds_of_silence(assessor, clips):
    [speech] = isolate_speech(decode(clips / "word.opus")).windows
    plain = Whisper(Checkpoint.of(DEFAULT_WHISPER), CPU)
    texts = [read_text(word) for word in ("wonderful", "wander", "thunder", "beautiful")]

    def heard(whisper, samples):
        [(_, output)] = whisper.encoder.encode([samples])
        assert transcribe(whisper, [output])[0].text.lower().startswith("wonderful")
        return [word.log_probability for [word] in WordListener(whisper).hear(output, texts)]

    padded = np.pad(speech, (0, 30 * SAMPLE_RATE - len(speech)))
    assert heard(assessor._whisper, speech) == pytest.approx(
        heard(plain, padded), rel=0.25, abs=0.2
    )


@pytest.mark.parametrize("text", ["Nguyễn", "AT&T", "and/or", "wonderful"])
def test_a_word_that_whisper_cannot_write_still_has_a_probability(assessor, clips, text):
    [window] = assessor.encode(isolate_speech(decode(clips / "word.opus"))).decoder_windows
    [words] = WordListener(assessor._whisper).hear(window, [read_text(text)])
    assert all(-30 < word.log_probability <= 0 for word in words)


@pytest.fixture(scope="module")
def exact():
    """In float32, since int8 magnifies the rounding that the order of a sum decides."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(precision, "fastest_precision", lambda device: "float32")
        return Whisper(Checkpoint.of(DEFAULT_WHISPER), CPU, load_padding(SHIPPED_WEIGHTS))


@pytest.mark.parametrize("clip", ["fillers", "word"])
@pytest.mark.parametrize("dropped_frames", [0, 20])
def test_taking_up_the_transcribers_work_changes_nothing_heard(exact, clips, clip, dropped_frames):
    [(_, window)] = exact.encoder.encode(isolate_speech(decode(clips / f"{clip}.opus")).windows)
    [written] = transcribe(exact, [window], keep_work=True)
    texts = [read_text(written.text), read_text("Another text altogether")]

    def heard(listener):
        words = listener.hear(window[dropped_frames:], texts)
        return [word.log_probability for text in words for word in text]

    afresh = pytest.approx(heard(WordListener(exact)), abs=1e-3)
    for _ in range(2):
        assert heard(WordListener(exact).taking_up(written.decoded)) == afresh
