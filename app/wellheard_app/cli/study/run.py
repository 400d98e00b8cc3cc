"""The three steps of `wellheard study`: read the files, listen to the recordings, conclude."""

from pathlib import Path

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from wellheard.confusions.costs import default_costs, read_costs, write_costs
from wellheard.errors import WellheardError
from wellheard.study import inputs
from wellheard.study.l2arctic import read_corpus
from wellheard.study.observations import StudyData
from wellheard.study.page import SOURCE_NAMES, render_page
from wellheard.study.results import Study
from wellheard.study.tables import study_tables, transcripts_table
from wellheard_app.cli.terminal import messages, naming, printable, with_progress
from wellheard_app.platform.inference import load_assessor, load_recogniser
from wellheard_app.platform.settings import load_settings

NOTES_SHOWN = 10


class StudyRun:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._messages = messages()
        self._data = StudyData()
        self._recordings: list[inputs.Recording] = []
        self._prompts: list[str] = []
        self._costs = default_costs()
        self._model: str | None = None

    def read(
        self,
        l2arctic: Path | None,
        recordings: Path | None,
        annotations: Path | None,
        prompts: Path | None,
        costs: Path | None,
    ) -> None:
        if l2arctic:
            with naming(l2arctic):
                self._recordings, self._prompts = read_corpus(l2arctic, self._data)
        if recordings:
            with naming(recordings):
                self._recordings = inputs.read_recordings(recordings, self._data)
            self._prompts += [recording.text for recording in self._recordings]
        if annotations:
            with naming(annotations):
                inputs.read_annotations(annotations, self._data)
        if prompts:
            with naming(prompts):
                self._prompts = inputs.read_prompts(prompts)
        if costs:
            with naming(costs):
                self._costs = read_costs(costs.read_bytes())

    def listen(self, model: str | None, *, exact: bool, listener_only: bool) -> None:
        if not self._recordings:
            return
        from wellheard.study.recognition import Recognisers

        # A folder that cannot be written should stop the run now, not after an hour.
        self._write({"alignment-costs.csv": write_costs(self._costs)})
        settings = load_settings()
        given = sum(bool(recording.heard) for recording in self._recordings)
        if given < len(self._recordings):
            self._model = model or settings.listener_model
        if given:
            self._data.notes.append(
                f"{given} of {len(self._recordings)} transcripts come from the column heard, "
                "and no recogniser was run for them."
            )

        machines = Recognisers(
            load_recogniser(settings, self._model, exact=exact) if self._model else None,
            None if listener_only else load_assessor(settings),
            self._costs,
        )
        heard = machines.recognise(self._recordings, self._data)
        try:
            for place in with_progress(len(self._recordings), "Listening", "Listened to"):
                self._recordings[place] = next(heard)
        finally:
            # Even after Ctrl-C, so that the work so far need not be done again.
            if any(recording.heard for recording in self._recordings):
                table = transcripts_table(self._recordings, self._data.first_languages)
                self._write({"transcripts.csv": table})

    def conclude(self, k: int | None, *, raw_counts: bool, seed: int, as_json: bool) -> None:
        from wellheard.study.analysis import run_study

        if not self._data.observations:
            cause = next(iter(self._data.notes), "The files have no rows.")
            raise WellheardError("nothing_to_study", f"There is nothing to study. {cause}")
        with self._messages.status("Clustering and mapping the speakers"):
            study = run_study(
                self._data,
                self._prompts,
                model=self._model,
                k=k,
                raw_counts=raw_counts,
                seed=seed,
            )
        for note in study.notes[:NOTES_SHOWN]:
            self._messages.print(printable(note))
        if len(study.notes) > NOTES_SHOWN:
            self._messages.print(f"The results have {len(study.notes) - NOTES_SHOWN} more notes.")
        document = study.model_dump_json().encode()
        if self._folder:
            page = render_page(study).encode()
            self._write({**study_tables(study), "study.json": document, "study.html": page})
            path = printable(str(self._folder / "study.html"))
            self._messages.print(f"Open {path}; the tables are beside it.")
        if as_json:
            typer.echo(document)
        else:
            _print_summary(study)

    def _write(self, files: dict[str, bytes]) -> None:
        if self._folder:
            with naming(self._folder):
                self._folder.mkdir(parents=True, exist_ok=True)
                for name, content in files.items():
                    (self._folder / name).write_bytes(content)


def _print_summary(study: Study) -> None:
    console = Console(highlight=False)
    names = [SOURCE_NAMES[source] for source in study.sources]
    title = "The weakest sounds: how often each was recognised, and its commonest substitute"
    table = Table("Group", "Sound", *names, title=title)
    rates = {(row.group, row.phone, row.source): row for row in study.phones}
    for group, phones in study.weakest.items():
        name = printable(group)
        if not phones:
            table.add_row(Text(name), "none stands out")
        for place, phone in enumerate(phones[:3]):
            cells = [
                f"{rate.recognition_rate:5.1f}% of {rate.count:<4} {rate.substitute or ''}"
                if (rate := rates.get((group, phone, source)))
                else ""
                for source in study.sources
            ]
            table.add_row(Text("" if place else name), phone, *cells)
        table.add_section()
    console.print(table)
