"""The two open stacks that Wellheard's speed is measured against, each used in its usual way."""

import tempfile

import opensmile
import parselmouth
import torch
from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel
from parselmouth.praat import call
from transformers import AutoModelForCTC, AutoProcessor

from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.bundle import DEFAULT_LISTENER, DEFAULT_WHISPER


class PlainStack:
    """wav2vec 2.0 in float32, Praat's silences, intensity and pitch, and openSMILE's emobase."""

    def __init__(self) -> None:
        self.processor = AutoProcessor.from_pretrained(DEFAULT_LISTENER)
        self.model = AutoModelForCTC.from_pretrained(DEFAULT_LISTENER).eval()
        self.smile = opensmile.Smile(opensmile.FeatureSet.emobase)

    @torch.inference_mode()
    def __call__(self, audio: bytes) -> None:
        samples = decode(audio)
        self.model(**self.processor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt"))
        sound = parselmouth.Sound(samples, SAMPLE_RATE)
        call(sound, "To TextGrid (silences)", 100, 0, -20, 0.25, 0.1, "silent", "sounding")
        sound.to_intensity()
        sound.to_pitch()
        self.smile.process_signal(samples, SAMPLE_RATE)


class FasterWhisper:
    """whisper-base in CTranslate2's int8, greedy, with word times. It makes only a transcript."""

    def __init__(self, model: str = DEFAULT_WHISPER) -> None:
        converter = TransformersConverter(model, copy_files=["tokenizer.json"])
        with tempfile.TemporaryDirectory() as folder:
            converter.convert(folder, quantization="int8", force=True)
            threads = torch.get_num_threads()
            self.model = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=threads)

    def __call__(self, audio: bytes) -> str:
        segments, _ = self.model.transcribe(
            decode(audio), language="en", beam_size=1, temperature=0, word_timestamps=True
        )
        return "".join(segment.text for segment in segments)
