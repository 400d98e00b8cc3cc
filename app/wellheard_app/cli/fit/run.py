"""The steps of `wellheard fit`: measure the recordings, fit, and write and print the results."""

from collections.abc import Sequence
from pathlib import Path

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from wellheard.calibration.fit import Fit, fit_ratings
from wellheard.calibration.rating_table import RatedFile
from wellheard.calibration.ratings import RatedRecording
from wellheard.calibration.results import Method
from wellheard.calibration.retrain import require_enough
from wellheard.errors import WellheardError
from wellheard.measures.catalogue import MEASURES
from wellheard.scoring.regression import Regression
from wellheard_app.cli.score.manifest import Recording, find_audio
from wellheard_app.cli.score.run import assess_all
from wellheard_app.cli.terminal import messages, printable, with_progress, writing
from wellheard_app.platform.inference import load_assessor
from wellheard_app.platform.settings import load_settings

OUTPUTS = ("model.json", "statistics.json", "coefficients.csv", "raters.csv", "recordings.csv")


def run(
    files: Sequence[RatedFile], table: Path, method: Method, name: str, out: Path, as_json: bool
) -> None:
    # Each of these should stop the run now, not after every recording has been measured.
    require_enough([file.speaker for file in files])
    if table.resolve() in [(out / output).resolve() for output in OUTPUTS]:
        raise WellheardError("unwritable_file", f"The results would overwrite {table}. Use --out.")
    with writing():
        out.mkdir(parents=True, exist_ok=True)

    if not any(file.text for file in files):
        messages().print(
            'No recording has a "text", so all are measured as free speech. If another column '
            'holds what was read, head it "text".'
        )
    measured, default = _measure(files, table.parent)
    fit = fit_ratings(measured, default, method, name)
    with writing():
        for output, content in fit.files().items():
            (out / output).write_bytes(content)
    if as_json:
        typer.echo(fit.statistics.model_dump_json().encode())
    else:
        _print_summary(fit)
    messages().print(printable(f"Score with it: wellheard score --model {out / 'model.json'}"))


def _measure(
    files: Sequence[RatedFile], folder: Path
) -> tuple[dict[str, RatedRecording], Regression]:
    """The recordings that have a score, by name, and the default model for their measures."""
    assessor = load_assessor(load_settings())
    recordings = [
        Recording(file.audio, find_audio(file.audio, folder), file.text) for file in files
    ]
    results = assess_all(assessor, recordings)
    measured = {}
    for place in with_progress(len(files), "Measuring", "Measured"):
        file, result = files[place], next(results)
        if isinstance(result, WellheardError) or not result.comprehensibility:
            cause = result.message or "It has too few words for a score."
            messages().print(printable(f"{file.audio} was left out. {cause}"))
        else:
            measured[file.audio] = RatedRecording(file.speaker, result.measures, file.ratings)
    return measured, assessor.regression


def _print_summary(fit: Fit) -> None:
    statistics, reliability = fit.statistics, fit.statistics.reliability
    numbers = (Column(heading, justify="right") for heading in ("B", "Beta", "p", "VIF"))
    table = Table("Measure", *numbers, box=None, pad_edge=False)
    table.add_row("Constant", f"{statistics.intercept:.3f}")
    for row in statistics.coefficients:
        p = "<.001" if row.p is not None and row.p < 0.001 else _number(row.p, 3)
        label = MEASURES[row.measure].label
        table.add_row(label, f"{row.b:.3f}", _number(row.beta), p, _number(row.vif, 1))
    lines = [
        f"R² on the ratings that it was fitted to: {_number(statistics.r_squared)}",
        f"r on speakers that it had not seen: {_number(statistics.held_out.r)} "
        f"(the default model: {_number(statistics.current.r)})",
        f"Mean r between two raters: {_number(statistics.rater_agreement)}",
    ]
    if reliability:
        lines.append(
            f"On the {reliability.recordings} recordings that all {reliability.raters} rated: "
            f"Cronbach's alpha {_number(reliability.cronbach_alpha)}, "
            f"ICC(2,1) {_number(reliability.icc_single)}, ICC(2,k) {_number(reliability.icc_mean)}"
        )
    title = Text(f"Fitted to {fit.model.fitted_on}", "bold")
    closing = Text(printable(statistics.verdict))
    Console(highlight=False).print(title, table, "", *map(Text, lines), "", closing, sep="\n")


def _number(value: float | None, decimals: int = 2) -> str:
    return "none" if value is None else f"{value:.{decimals}f}"
