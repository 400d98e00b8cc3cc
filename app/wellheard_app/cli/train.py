"""`wellheard train` and `wellheard evaluate`."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wellheard.bundle import DEFAULT_WHISPER, SHIPPED_WEIGHTS

if TYPE_CHECKING:
    from rich.progress import Progress

DEFAULT_CACHE = Path("~/.cache/wellheard/frames")

Speechocean = Annotated[
    Path, typer.Option(help="The speechocean762 folder.", exists=True, file_okay=False)
]
SpeechCommands = Annotated[
    Path | None,
    typer.Option(help="A folder of Speech Commands, for lone words.", exists=True, file_okay=False),
]
Cache = Annotated[Path, typer.Option(help="Keeps encoder frames and transcripts between runs.")]
Seed = Annotated[int, typer.Option(min=0, help="Decides every random choice.")]


def train(
    speechocean: Speechocean,
    librispeech: Annotated[
        Path, typer.Option(help="A folder of LibriSpeech.", exists=True, file_okay=False)
    ],
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = Path("weights"),
    speech_commands: SpeechCommands = None,
    seed: Seed = 0,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Rebuild every shipped weight from the corpora."""
    from wellheard.training import runs
    from wellheard.training.data.cache import FeatureCache
    from wellheard.training.data.corpora import Corpora
    from wellheard.training.data.material import load_material

    with _progress() as progress:
        feature_cache = FeatureCache(cache.expanduser(), DEFAULT_WHISPER)
        material = load_material(
            Corpora(speechocean, librispeech, speech_commands), feature_cache, seed, progress
        )
        runs.train(material, out, seed, progress)
    typer.echo(f"Wrote the weights to {out}")


def evaluate(
    speechocean: Speechocean,
    librispeech: Annotated[
        Path | None,
        typer.Option(
            help="Cross-validate on the train split, training every stage again in each fold. "
            "Without it, --weights are tried on the test split or the reserved speakers.",
            exists=True,
            file_okay=False,
        ),
    ] = None,
    fold: Annotated[
        list[int] | None, typer.Option(min=0, max=4, help="Only this fold; may be repeated.")
    ] = None,
    weights: Annotated[
        Path, typer.Option(help="A folder from `wellheard train`.", show_default="the shipped ones")
    ] = SHIPPED_WEIGHTS,
    out: Annotated[
        Path | None,
        typer.Option(help="Keep the figures, each sentence's score and each fold's weights here."),
    ] = None,
    speech_commands: SpeechCommands = None,
    seed: Seed = 0,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Print agreement with speechocean762's experts, on speakers that no stage trained on."""
    from wellheard.training import runs
    from wellheard.training.data.cache import FeatureCache
    from wellheard.training.data.corpora import FOLDS, Corpora
    from wellheard.training.data.material import load_material
    from wellheard.training.evaluation.agreement import summarise

    with _progress() as progress, tempfile.TemporaryDirectory() as scratch:
        folder = out or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        feature_cache = FeatureCache(cache.expanduser(), DEFAULT_WHISPER)
        if librispeech:
            material = load_material(
                Corpora(speechocean, librispeech, speech_commands), feature_cache, seed, progress
            )
            held_out = runs.cross_validate(material, folder, fold or range(FOLDS), seed, progress)
        else:
            held_out = runs.assess_unheard(speechocean, weights, feature_cache, progress)
        summary = summarise(held_out)
        runs.write_sentences(held_out, folder / "sentences.jsonl")
        (folder / "figures.json").write_text(json.dumps(summary, indent=2))

    for heading, figures in summary.items():
        typer.secho(f"\n{heading}", bold=True)
        for name, value in figures.items():
            typer.echo(f"  {name:<56}{round(value, 3):>8g}")


def _progress() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True))
