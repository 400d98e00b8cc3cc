"""Whether the score follows being understood: distorted natives, lone words, drills, spontaneous
stories and other languages, by speakers whom no stage trained on.

    python -m benchmarks.intelligibility CORPORA [--weights FOLDER] [--design]
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.unseen_speakers import recordings
from wellheard import Assessor
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.bundle import SHIPPED_WEIGHTS
from wellheard.training.data.corpora import read_speech_commands, reserved_speakers
from wellheard.training.data.distortions import DISTORTIONS
from wellheard.training.evaluation.conditions import as_wav

NATIVES = 6
PAUSE_S = 1.2
# Each of Speech Commands' words that has a minimal pair, and the other word of it.
# fmt: off
PAIRS = {
    "bed": "bad", "bird": "bud", "cat": "cut", "dog": "dock", "down": "town", "eight": "hate",
    "five": "fine", "follow": "fellow", "four": "pour", "go": "goat", "house": "mouse",
    "learn": "lawn", "left": "lift", "nine": "line", "no": "low", "one": "run", "right": "light",
    "six": "socks", "stop": "top", "three": "tree", "tree": "three", "two": "do", "yes": "less",
    "up": "app", "off": "if", "wow": "vow", "happy": "hippy", "zero": "hero",
}
# fmt: on


def distorted_natives(assessor: Assessor, folder: Path, design: bool) -> None:
    natives = recordings(folder / "recordings.csv")[not design :: 2][:NATIVES]
    random = np.random.default_rng(0)
    cases = {name: [] for name in ["as recorded", *DISTORTIONS, "paused", "another voice"]}
    for each, other in zip(natives, [*natives[1:], natives[0]], strict=True):
        samples, voice = decode(each.path), np.roll(decode(other.path), 5 * SAMPLE_RATE)
        cases["as recorded"].append(samples)
        for name, distort in DISTORTIONS.items():
            cases[name].append(distort(samples, random))
        words = assessor.assess(each.path, each.text).words
        cuts = [round(word.start_s * SAMPLE_RATE) for word in words[2::2] if word.start_s]
        parts = [
            np.pad(part, (0, round(PAUSE_S * SAMPLE_RATE))) for part in np.split(samples, cuts)
        ]
        cases["paused"].append(np.concatenate(parts))
        padded = np.pad(samples, 2 * SAMPLE_RATE)
        voice = np.resize(voice, len(padded)) * samples.std() / voice.std() / 10 ** (25 / 20)
        cases["another voice"].append((padded + voice).astype(np.float32))
    for name, clips in cases.items():
        reports = [assessor.assess(as_wav(samples)) for samples in clips]
        scored = [report for report in reports if report.comprehensibility]
        line = (
            f"Natives with no text, {name}: {len(reports) - len(scored)} of {len(reports)} refused"
        )
        if scored:
            scores = [report.comprehensibility.score for report in scored]
            prosody = np.mean([report.scores.prosody for report in scored])
            line += (
                f"; mean {np.mean(scores):.2f}, highest {max(scores):.2f}, prosody {prosody:.0f}"
            )
        print(line)


def lone_words(assessor: Assessor, folder: Path) -> None:
    everyone = read_speech_commands(folder)
    reserved = reserved_speakers({each.speaker for each in everyone})
    words = [each for each in everyone if each.speaker in reserved]

    def passes(report) -> bool:
        return report.status == "scored" and not any(word.error for word in report.words)

    reports = [assessor.assess(each.audio, each.text) for each in words]
    refused = np.mean([report.status != "scored" for report in reports])
    print(
        f"{len(words)} lone words: {np.mean(list(map(passes, reports))):.1%} pass, "
        f"{refused:.1%} refused"
    )
    thrice = [
        assessor.assess(as_wav(np.tile(np.pad(decode(each.audio), 4000), 3)), each.text)
        for each in words[::3]
    ]
    print(f"Said three times: {np.mean(list(map(passes, thrice))):.1%} pass")

    paired = [each for each in words if each.text in PAIRS]
    other = [assessor.assess(each.audio, PAIRS[each.text]) for each in paired]
    refused = np.mean([report.status != "scored" for report in other])
    print(
        f"{len(paired)} against the other word of a pair: {np.mean(list(map(passes, other))):.1%} "
        f"pass, {refused:.1%} refused"
    )
    right, none = [], []
    for each, unrelated in pairwise(np.random.default_rng(0).permutation(paired)):
        choice = assessor.assess(each.audio, choices=[PAIRS[each.text], each.text]).choice
        right.append(bool(choice) and choice.heard == each.text)
        if each.text not in (options := [unrelated.text, PAIRS[unrelated.text]]):
            choice = assessor.assess(each.audio, choices=options).choice
            none.append(not choice or choice.heard is None)
    print(f"Choices: {np.mean(right):.1%} right; {np.mean(none):.1%} null when none was said")


def free_speech(assessor: Assessor, corpora: Path, design: bool) -> None:
    paths = sorted((corpora / "l2arctic/stories").iterdir())[not design :: 2]
    stories = [assessor.assess(path) for path in paths]
    scores = [report.comprehensibility.score for report in stories if report.comprehensibility]
    print(
        f"{len(stories)} learners' stories: {len(scores)} scored, from {min(scores)} to "
        f"{max(scores)}; {sum(report.words_guessed for report in stories)} with words guessed, "
        f"{sum(bool(report.advice) for report in stories)} with advice"
    )
    foreign = [assessor.assess(path) for path in sorted((corpora / "fleurs").glob("*.opus"))]
    print(
        f"Other languages: {sum(each.status != 'scored' for each in foreign)} "
        f"of {len(foreign)} refused"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--weights", type=Path, default=SHIPPED_WEIGHTS)
    parser.add_argument("--design", action="store_true", help="use the other half of the speakers")
    options = parser.parse_args()
    assessor = Assessor(weights=options.weights)
    distorted_natives(assessor, options.corpora / "accent-archive", options.design)
    lone_words(assessor, options.corpora / "speech-commands")
    free_speech(assessor, options.corpora, options.design)


if __name__ == "__main__":
    main()
