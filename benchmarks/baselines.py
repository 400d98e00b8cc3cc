"""The two open stacks that Wellheard's speed is measured against, each used in its usual way."""

import opensmile
import parselmouth
import torch
from parselmouth.praat import call
from transformers import AutoModelForCTC, AutoProcessor, pipeline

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


class WhisperPipeline:
    """transformers' speech recognition pipeline on whisper-base, with word times."""

    def __init__(self) -> None:
        self.recognise = pipeline("automatic-speech-recognition", DEFAULT_WHISPER, device="cpu")

    def __call__(self, audio: bytes) -> None:
        self.recognise(decode(audio), return_timestamps="word")
