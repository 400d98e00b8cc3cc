"""Other rooms, microphones and codecs for the training speech.

All the natives in training read audiobooks, and all the learners spoke into phones. Without this,
the models would learn to tell the recordings apart, and not the speakers.
"""

import io

import av
import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from wellheard.audio.decoding import SAMPLE_RATE, Waveform, decode

CODECS = (("ogg", "libopus", 12_000), ("mp3", "libmp3lame", 24_000), ("adts", "aac", 20_000))


def degrade(samples: Waveform, random: Generator) -> Waveform:
    if random.random() < 0.2:
        samples = add_distant_voice(samples, random.uniform(20, 30), random)
    if random.random() < 0.35:
        samples = reverberate(samples, random.uniform(0.1, 0.6), random.uniform(3, 18), random)
    if random.random() < 0.7:
        samples = _colour(samples, random, spread_db=5)
    if random.random() < 0.65:
        samples = add_noise(samples, random.uniform(10, 35), random)
    if random.random() < 0.25:
        samples = telephone_band(samples)
    elif random.random() < 0.2:
        samples = _filter(samples, random.uniform(3800, 7000), "lowpass")
    if random.random() < 0.25:
        container, codec, bit_rate = CODECS[random.integers(len(CODECS))]
        samples = decode(compress(samples, container, codec, bit_rate))
    return samples


def change_voice(samples: Waveform, random: Generator) -> Waveform:
    """A larger or smaller speaker, down to a child's size, made by playing at another speed."""
    hundredths = int(random.choice([85, 90, 100, 100, 110, 120]))
    resampled: Waveform = signal.resample_poly(samples, 100, hundredths).astype(np.float32)
    return resampled


def add_distant_voice(samples: Waveform, below_db: float, random: Generator) -> Waveform:
    """Someone else talking, made from the same speech at another speed and out of step."""
    other = signal.resample_poly(samples, 10, int(random.choice([8, 9, 11, 12])))
    other = np.resize(np.roll(other, random.integers(len(other))), len(samples))
    return np.asarray(samples + other / 10 ** (below_db / 20), np.float32)


def add_noise(samples: Waveform, snr_db: float, random: Generator) -> Waveform:
    noise = coloured_noise(len(samples), random)
    return np.asarray(samples + noise * samples.std() / 10 ** (snr_db / 20), np.float32)


def coloured_noise(length: int, random: Generator) -> Waveform:
    """Noise of unit power, anywhere from a hiss to a rumble."""
    size = fft.next_fast_len(length, real=True)
    hertz = fft.rfftfreq(size, 1 / SAMPLE_RATE).clip(min=60)
    spectrum = fft.rfft(random.standard_normal(size)) / hertz ** random.uniform(0, 1)
    noise = _colour(fft.irfft(spectrum, size)[:length].astype(np.float32), random, spread_db=3)
    return np.asarray(noise / noise.std(), np.float32)


def reverberate(samples: Waveform, decay_s: float, direct_db: float, random: Generator) -> Waveform:
    times = np.arange(round(decay_s * SAMPLE_RATE)) / SAMPLE_RATE
    response = random.standard_normal(len(times)) * 1000 ** (-times / decay_s)
    response[0] = np.linalg.norm(response) * 10 ** (direct_db / 20)
    response /= np.linalg.norm(response)
    return signal.oaconvolve(samples, response)[: len(samples)].astype(np.float32)


def telephone_band(samples: Waveform) -> Waveform:
    return _filter(_filter(samples, 300, "highpass"), 3400, "lowpass")


def compress(samples: Waveform, container: str, codec: str, bit_rate: int) -> bytes:
    file = io.BytesIO()
    peak = max(1.0, float(np.abs(samples).max()))
    frame = av.AudioFrame.from_ndarray(samples[None] / peak, format="flt", layout="mono")
    frame.sample_rate = SAMPLE_RATE
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=SAMPLE_RATE, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


def not_speech(random: Generator, seconds: float = 3.0) -> Waveform:
    """Noise, hum, beeps or chords, steady or in bursts."""
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    sound = coloured_noise(len(times), random) * 10 ** random.uniform(-3, 0.5)
    for _ in range(random.integers(0, 4)):
        glide = random.choice([1, 1, random.uniform(0.3, 3)]) ** (times / seconds)
        phase = 2 * np.pi * np.cumsum(50 * 60 ** random.random() * glide) / SAMPLE_RATE
        harmonics = np.arange(1, random.choice([2, 2, 6, 20]))[:, None]
        sound = sound + (np.sin(harmonics * phase) / harmonics).sum(axis=0)
    if random.random() < 0.6:
        beat = times * random.uniform(0.7, 6) % 1
        envelopes = (beat < 0.5, np.exp(-beat * random.uniform(2, 30)), np.sin(np.pi * beat) ** 2)
        sound = sound * envelopes[random.integers(len(envelopes))]
    return np.asarray(0.05 * sound / sound.std(), np.float32)


def _colour(samples: Waveform, random: Generator, spread_db: float) -> Waveform:
    """A microphone's uneven response."""
    hertz = [0, 150, 400, 1000, 2000, 3500, 5500, SAMPLE_RATE / 2]
    gains = 10 ** (random.normal(0, spread_db, len(hertz)) / 20)
    response = signal.firwin2(129, hertz, gains, fs=SAMPLE_RATE)
    return signal.oaconvolve(samples, response, mode="same").astype(np.float32)


def _filter(samples: Waveform, hertz: float, kind: str) -> Waveform:
    sections = signal.butter(8, hertz, kind, fs=SAMPLE_RATE, output="sos")  # type: ignore[call-overload]
    filtered: Waveform = signal.sosfilt(sections, samples).astype(np.float32)
    return filtered
