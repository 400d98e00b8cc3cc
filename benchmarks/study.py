"""The speed of the study's alignment and clustering, and what int8 does to its transcripts.

    python -m benchmarks.study [--recordings R.csv]

Speakers and misreadings are simulated. With recordings, the recogniser also hears a sample of them
as transformers runs it and as Wellheard does.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.metrics import adjusted_rand_score

from tests.simulated_speakers import simulate_speakers
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.bundle import DEFAULT_LISTENER as MODEL
from wellheard.confusions.alignment import compare_transcript
from wellheard.confusions.counts import percent, tally_listener
from wellheard.study.analysis import map_speakers
from wellheard.study.clusters import cluster_speakers
from wellheard.study.inputs import read_recordings
from wellheard.study.observations import StudyData
from wellheard.text import dictionary
from wellheard.text.words import read_text, read_transcript

WORDS_PER_HOUR = 9000
WORD_ERROR_RATE = 0.2
VOCABULARY_SIZE = 5000


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.2f} s")


def time_alignment() -> None:
    random = np.random.default_rng(0)
    listed = sorted({word for word, _ in dictionary.entries() if word.isalpha() and len(word) < 8})
    words = random.choice(listed, VOCABULARY_SIZE, replace=False)
    zipf = 1 / np.arange(1, VOCABULARY_SIZE + 1)
    said, others = random.choice(words, (2, WORDS_PER_HOUR), p=zipf / zipf.sum())
    heard = np.where(random.random(WORDS_PER_HOUR) < WORD_ERROR_RATE, others, said)
    compare_transcript(read_text("Warm up"), "WORM UP", MODEL)
    for name, count in [("900 sentences", 900), ("six 10-minute readings", 6)]:
        texts = [read_transcript(" ".join(part)) for part in np.split(said, count)]
        transcripts = [" ".join(part).upper() for part in np.split(heard, count)]
        with timed(f"Aligning and counting an hour of speech, as {name}"):
            for text, transcript in zip(texts, transcripts, strict=True):
                tally_listener(compare_transcript(text, transcript, MODEL))


def time_clustering(speakers: int) -> None:
    counts, accents = simulate_speakers(speakers, accent_count=8)
    with timed(f"Clustering {speakers:,} speakers, choosing k"):
        clusters = cluster_speakers(counts)
    numbers = {name: cluster.number for cluster in clusters for name in cluster.speakers}
    agreement = adjusted_rand_score(list(accents.values()), [numbers[name] for name in accents])
    print(f"  {len(clusters)} clusters for 8 accents, adjusted Rand index {agreement:.2f}")
    with timed("Mapping them with t-SNE"):
        map_speakers(counts)


def compare_recognisers(file: Path, every: int) -> None:
    import torch
    from transformers import AutoModelForCTC

    from wellheard.networks.recogniser import Recogniser

    ours, plain = Recogniser(MODEL, torch.device("cpu")), AutoModelForCTC.from_pretrained(MODEL)

    @torch.inference_mode()
    def as_published(samples: np.ndarray) -> str:
        inputs = ours.features(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        return str(ours.tokenizer.decode(plain(**inputs).logits[0].argmax(dim=-1)))

    recordings = read_recordings(file, StudyData())[::every]
    audio = [decode(recording.path) for recording in recordings]
    print(f"{len(audio)} recordings, {sum(map(len, audio)) / SAMPLE_RATE:.0f} s")
    results: list[list[str]] = []
    for name, transcribe in [("As published", as_published), ("Wellheard's", ours.transcribe)]:
        transcribe(audio[0])
        with timed(name):
            results.append([transcribe(samples) for samples in audio])
        listeners = [
            compare_transcript(read_text(recording.text), transcript, MODEL)
            for recording, transcript in zip(recordings, results[-1], strict=True)
        ]
        errors = sum(listener.word_errors for listener in listeners)
        print(f"  word error rate {percent(errors, sum(one.word_count for one in listeners))}%")
    for unit, split in [("Words", str.split), ("Letters", list)]:
        published, faster = (split(" ".join(transcripts)) for transcripts in results)
        changed = percent(Levenshtein.distance(published, faster), len(published))
        print(f"{unit} that differ: {changed}%")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speakers", type=int, default=5000)
    parser.add_argument("--recordings", type=Path)
    parser.add_argument("--every", type=int, default=16, help="hear one recording in this many")
    arguments = parser.parse_args()
    time_alignment()
    time_clustering(arguments.speakers)
    if arguments.recordings:
        compare_recognisers(arguments.recordings, arguments.every)
