"""Scores a list of recordings in batches, and puts each report out as soon as it is ready."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import TYPE_CHECKING

from rich.progress import MofNCompleteColumn, Progress

from wellheard.errors import ModelError, WellheardError
from wellheard.report import Report
from wellheard.scoring.regression import Regression
from wellheard_app.cli.score.manifest import Recording
from wellheard_app.cli.score.outputs import Outputs
from wellheard_app.cli.terminal import messages, printable

if TYPE_CHECKING:
    from wellheard.pipeline.assessor import Assessor

FIELDS_NAMED = 10


def run(
    assessor: Assessor,
    recordings: Sequence[Recording],
    listener: bool,
    regression: Regression | None,
    outputs: Outputs,
) -> int:
    """Returns how many recordings could not be read."""
    console = messages()
    progress = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=len(recordings) < 2 or not console.is_terminal,
    )
    task = progress.add_task("Scoring", total=len(recordings))
    outcomes: Counter[str] = Counter()
    results = assess_all(assessor, recordings, listener, regression)
    try:
        for recording, result in zip(recordings, results, strict=True):
            # The bar steps aside, since the report may be going to the same terminal.
            progress.live.stop()
            if isinstance(result, WellheardError):
                outcomes["unreadable"] += 1
                result = Report.unscorable(result.code, result.message)
            outcomes[result.status] += 1
            outputs.add(recording, result)
            progress.advance(task)
            progress.start()
    finally:
        progress.live.stop()
        outputs.finish()
    if len(recordings) != 1:
        console.print(f"Scored {outcomes['scored']} of {len(recordings)} recordings.")
    return outcomes["unreadable"]


def note_if_unscripted(recordings: Sequence[Recording]) -> None:
    """The texts may be there, under a heading that Wellheard does not know."""
    unscripted: list[str] = []
    beside_texts: set[str] = set()
    for each in recordings:
        if each.text or each.choices or each.prompt:
            beside_texts.update(each.fields)
        else:
            unscripted += each.fields
    if suspects := [name for name in dict.fromkeys(unscripted) if name not in beside_texts]:
        names = printable(", ".join(suspects[:FIELDS_NAMED]))
        messages().print(
            'A recording with no "text" is scored as free speech. If one of the other fields '
            f'({names}) holds what was read, name it "text".'
        )


def assess_all(
    assessor: Assessor,
    recordings: Sequence[Recording],
    listener: bool = False,
    regression: Regression | None = None,
) -> Iterator[Report | WellheardError]:
    from wellheard.pipeline.assessor import Request

    for batch in batched(recordings, assessor.batch_size, strict=False):
        requests = [
            Request(
                recording.path,
                recording.text,
                listener=listener and recording.text is not None,
                choices=recording.choices,
                accent=recording.accent or "american",
                prompt=recording.prompt,
            )
            for recording in batch
            if not recording.error
        ]
        results = iter(assessor.assess_many(requests, regression) if requests else [])
        for recording in batch:
            result = recording.error or next(results)
            if isinstance(result, ModelError):
                raise result  # It is no fault of the recording, and the rest would fail too.
            yield result
