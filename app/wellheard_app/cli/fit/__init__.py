"""`wellheard fit`: a regression from recordings and listeners' ratings, with no server."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def fit(
    ratings: Annotated[
        Path,
        typer.Argument(
            help="A CSV file or a workbook. Columns: audio, speaker, text, and either rater and "
            "score, or one for each rater.",
            exists=True,
            dir_okay=False,
        ),
    ],
    out: Annotated[
        Path, typer.Option(help="Where the model and its tables go.", file_okay=False)
    ] = Path("wellheard-fit"),
    method: Annotated[
        Literal["shrinkage", "paper"],
        typer.Option(help="Adjust the default model, or fit the paper's six measures afresh."),
    ] = "shrinkage",
    rater: Annotated[
        list[str] | None,
        typer.Option(
            help="A column of one rater's scores; repeat it for each. "
            "Default: those headed like Rater 1 or Listener A."
        ),
    ] = None,
    scale: Annotated[
        tuple[float, float],
        typer.Option(help="The ratings for the hardest and the easiest to understand."),
    ] = (1, 9),
    name: Annotated[str, typer.Option(help="What reports will call the model.")] = "fitted",
    as_json: Annotated[bool, typer.Option("--json", help="Print the statistics as JSON.")] = False,
) -> None:
    """Fit a comprehensibility model to listeners' ratings, with no server."""
    if not 0 < abs(scale[1] - scale[0]) < float("inf"):
        raise typer.BadParameter("--scale needs two different numbers, such as 1 9.")

    from wellheard.calibration.rating_table import read_ratings
    from wellheard_app.cli.fit.run import run
    from wellheard_app.cli.terminal import naming

    with naming(ratings):
        rated = read_ratings(ratings.read_bytes(), rater or (), scale)
    run(rated, ratings, method, name, out, as_json)
