"""`wellheard study`: which sounds trip a machine listener, and for which speakers."""

from pathlib import Path
from typing import Annotated, Any

import typer

DEFAULT_FOLDER = Path("wellheard-study")


def _table(description: str) -> Any:
    return typer.Option(help=description, exists=True, dir_okay=False, metavar="TABLE")


def study(
    recordings: Annotated[
        Path | None, _table("Columns: path, speaker, text; first_language, utterance, heard.")
    ] = None,
    annotations: Annotated[
        Path | None, _table("Columns: speaker, canonical, perceived; first_language, utterance.")
    ] = None,
    l2arctic: Annotated[
        Path | None,
        typer.Option(help="The L2-ARCTIC corpus, unzipped.", exists=True, file_okay=False),
    ] = None,
    prompts: Annotated[
        Path | None, _table("Texts to suggest from, in a column `text`. Default: those recorded.")
    ] = None,
    costs: Annotated[Path | None, _table("Alignment costs, in place of Wellheard's own.")] = None,
    model: Annotated[
        str | None, typer.Option(help="The recogniser: a Hugging Face CTC model, or a folder.")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Run the recogniser in float32, which is slower.")
    ] = False,
    listener_only: Annotated[
        bool, typer.Option("--listener-only", help="Leave out Wellheard's own phone errors.")
    ] = False,
    clusters: Annotated[
        int | None, typer.Option(help="How many clusters. Default: chosen from the data.", min=1)
    ] = None,
    raw_counts: Annotated[
        bool, typer.Option("--raw-counts", help="Cluster on raw counts, as the paper does.")
    ] = False,
    seed: Annotated[int, typer.Option(help="For clustering and the map.", min=0, max=2**31)] = 0,
    out: Annotated[
        Path | None,
        typer.Option(
            help=f"Where the tables and the page go. Default: {DEFAULT_FOLDER}, unless --json.",
            file_okay=False,
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Find which sounds trip a speech recogniser, beside what people and Wellheard hear."""
    if not (recordings or annotations or l2arctic):
        raise typer.BadParameter("Give --recordings, --annotations or --l2arctic.")
    if l2arctic and annotations:
        raise typer.BadParameter("L2-ARCTIC has its own annotations, so leave out --annotations.")

    from wellheard_app.cli.study.run import StudyRun

    run = StudyRun(out or (None if as_json else DEFAULT_FOLDER))
    run.read(l2arctic, recordings, annotations, prompts, costs)
    run.listen(model, exact=exact, listener_only=listener_only)
    run.conclude(clusters, raw_counts=raw_counts, seed=seed, as_json=as_json)
